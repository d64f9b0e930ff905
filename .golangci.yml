version: "2"
linters:
  enable: [errorlint, nolintlint, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
