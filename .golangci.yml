version: "2"

run:
  timeout: 15m
  allow-parallel-runners: true

formatters:
  enable:
    - gofmt

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - lll
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - sloglint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # Top folders, highest first: cmd, web, static, snapshots, passes, ir.
    depguard:
      rules:
        web:
          files: ["${base-path}/web/**"]
          deny:
            - { pkg: github.com/irexplorer/irexplorer/cmd, desc: imports point down the list of top folders }
        static:
          files: ["${base-path}/static/**"]
          deny:
            - { pkg: github.com/irexplorer/irexplorer/cmd, desc: imports point down the list of top folders }
            - { pkg: github.com/irexplorer/irexplorer/web, desc: imports point down the list of top folders }
        snapshots:
          files: ["${base-path}/snapshots/**"]
          deny:
            - { pkg: github.com/irexplorer/irexplorer/cmd, desc: imports point down the list of top folders }
            - { pkg: github.com/irexplorer/irexplorer/web, desc: imports point down the list of top folders }
            - { pkg: github.com/irexplorer/irexplorer/static, desc: imports point down the list of top folders }
        passes:
          files: ["${base-path}/passes/**"]
          deny:
            - { pkg: github.com/irexplorer/irexplorer/cmd, desc: imports point down the list of top folders }
            - { pkg: github.com/irexplorer/irexplorer/web, desc: imports point down the list of top folders }
            - { pkg: github.com/irexplorer/irexplorer/static, desc: imports point down the list of top folders }
            - { pkg: github.com/irexplorer/irexplorer/snapshots, desc: imports point down the list of top folders }
        ir:
          files: ["${base-path}/ir/**"]
          deny:
            - { pkg: github.com/irexplorer/irexplorer/cmd, desc: imports point down the list of top folders }
            - { pkg: github.com/irexplorer/irexplorer/web, desc: imports point down the list of top folders }
            - { pkg: github.com/irexplorer/irexplorer/static, desc: imports point down the list of top folders }
            - { pkg: github.com/irexplorer/irexplorer/snapshots, desc: imports point down the list of top folders }
            - { pkg: github.com/irexplorer/irexplorer/passes, desc: imports point down the list of top folders }
        internal:
          files: ["${base-path}/internal/**", "!${base-path}/internal/tools/**", "!$test"]
          deny:
            - { pkg: github.com/irexplorer/irexplorer/passes, desc: what all folders share imports only ir }
            - { pkg: github.com/irexplorer/irexplorer/snapshots, desc: what all folders share imports only ir }
            - { pkg: github.com/irexplorer/irexplorer/web, desc: what all folders share imports only ir }
        ir-core:
          files: ["${base-path}/ir/*.go", "!$test"]
          deny:
            - { pkg: github.com/irexplorer/irexplorer/ir/asm, desc: ir imports none of its subfolders }
            - { pkg: github.com/irexplorer/irexplorer/ir/dialect, desc: ir imports none of its subfolders }
            - { pkg: github.com/irexplorer/irexplorer/ir/interp, desc: ir imports none of its subfolders }
            - { pkg: github.com/irexplorer/irexplorer/ir/rewrite, desc: ir imports none of its subfolders }
            - { pkg: github.com/irexplorer/irexplorer/ir/slot, desc: ir imports none of its subfolders }
        dialects-side-by-side:
          files:
            - "${base-path}/ir/dialect/{affine,memref,scf,tensor,internal}/**"
            - "!$test"
          deny:
            - { pkg: github.com/irexplorer/irexplorer/ir/dialect/affine, desc: ask an op's interfaces instead }
            - { pkg: github.com/irexplorer/irexplorer/ir/dialect/memref, desc: ask an op's interfaces instead }
            - { pkg: github.com/irexplorer/irexplorer/ir/dialect/scf, desc: ask an op's interfaces instead }
            - { pkg: github.com/irexplorer/irexplorer/ir/dialect/tensor, desc: ask an op's interfaces instead }
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: context-keys-type
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
  exclusions:
    generated: lax
    presets:
      - std-error-handling
    paths:
      - node_modules
    rules:
      # nhooyr.io/websocket is deprecated under this name only, and only these files import it.
      - path: web/(socket(_test)?|e2e/firefox_test)\.go
        linters: [staticcheck]
        text: SA1019

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
