version: "2"
linters:
  enable: [depguard, errorlint, nolintlint, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard: # the layers of docs/design.md
      rules:
        below-the-jobs:
          files: ["**/internal/**", "**/mapreduce/**", "**/text/**", "!**/internal/jobs/**", "!$test"]
          deny:
            - pkg: github.com/rankfold/rankfold/internal/jobs
        below-the-engine:
          files: ["**/internal/{input,output,cluster,words}/**", "!$test"]
          deny:
            - pkg: github.com/rankfold/rankfold/internal/engine
            - pkg: github.com/rankfold/rankfold/mapreduce
        public-api:
          files: ["**/mapreduce/**", "**/internal/{engine,cli}/**", "!$test"]
          deny:
            - { pkg: github.com/rankfold/rankfold/gpu, desc: users' programs must not link CUDA }
            - { pkg: github.com/rankfold/rankfold/internal/report/chart, desc: users' programs must not link the charts }
        table-jobs:
          files: ["**/internal/jobs/{stats,series,join,cells}/**", "!$test"]
          deny:
            - { pkg: github.com/rankfold/rankfold/internal/engine, desc: they are built on package mapreduce }
