version: "2"
linters:
  enable: [depguard, errorlint, nolintlint, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    # The layers of docs/design.md, from the top. Each rule keeps one of them from all that lie below it.
    depguard:
      rules:
        below-jobs:
          files: ["**/internal/{launcher,cli,engine,words,input,output,runs,cluster,value,report,base}/**", "**/{mapreduce,text,shuffle,sortpartition,gpu}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/internal/jobs }]
        below-launcher:
          files: ["**/internal/{cli,engine,words,input,output,runs,cluster,value,report,base}/**", "**/{mapreduce,text,shuffle,sortpartition,gpu}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/internal/launcher }]
        below-mapreduce:
          files: ["**/internal/{cli,engine,words,input,output,runs,cluster,value,report,base}/**", "**/{text,shuffle,sortpartition,gpu}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/mapreduce }]
        below-text:
          files: ["**/internal/{cli,engine,words,input,output,runs,cluster,value,report,base}/**", "**/{shuffle,sortpartition,gpu}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/text }]
        below-cli:
          files: ["**/internal/{engine,words,input,output,runs,cluster,value,report,base}/**", "**/{shuffle,sortpartition,gpu}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/internal/cli }]
        below-engine:
          files: ["**/internal/{words,input,output,runs,cluster,value,report,base}/**", "**/{shuffle,sortpartition,gpu}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/internal/engine }]
        below-shuffle:
          files: ["**/internal/{words,input,output,runs,cluster,value,report,base}/**", "**/{sortpartition,gpu}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/shuffle }]
        below-sortpartition:
          files: ["**/internal/{words,input,output,runs,cluster,value,report,base}/**", "**/gpu/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/sortpartition }]
        below-gpu:
          files: ["**/internal/{words,input,output,runs,cluster,value,report,base}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/gpu }]
        below-words:
          files: ["**/internal/{input,output,runs,cluster,value,report,base}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/internal/words }]
        below-input:
          files: ["**/internal/{output,runs,cluster,value,report,base}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/internal/input }]
        below-output:
          files: ["**/internal/{runs,cluster,value,report,base}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/internal/output }]
        below-runs:
          files: ["**/internal/{cluster,value,report,base}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/internal/runs }]
        below-cluster:
          files: ["**/internal/{value,report,base}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/internal/cluster }]
        below-value:
          files: ["**/internal/{report,base}/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/internal/value }]
        below-report:
          files: ["**/internal/base/**", "!$test"]
          deny: [{ pkg: github.com/rankfold/rankfold/internal/report }]
        public-api:
          files: ["**/{mapreduce,text}/**", "**/internal/{engine,cli}/**", "!$test"]
          deny:
            - { pkg: github.com/rankfold/rankfold/gpu, desc: users' programs must not link CUDA }
            - { pkg: github.com/rankfold/rankfold/internal/report/chart, desc: users' programs must not link the charts }
        table-jobs:
          files: ["**/internal/jobs/{stats,series,join}/**", "!**/command.go", "!$test"]
          deny:
            - { pkg: github.com/rankfold/rankfold/internal/engine, desc: they are built on package mapreduce }
