version: "2"
linters:
  enable: [errorlint, ineffassign, nolintlint, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
