openapi: 3.1.0
info:
  title: IR Explorer
  version: "1"
  description: Runs MLIR passes step by step. api.md has examples and the WebSocket messages.
servers:
  - url: /api/v1
security:
  - {}
  - token: []
paths:
  /passes:
    get:
      summary: List the passes and the compilers
      parameters:
        - { name: compiler, in: query, schema: { type: string }, description: List this compiler's passes and not the built-in ones }
      responses:
        "200": { description: The catalog, content: { application/json: { schema: { $ref: "#/components/schemas/Catalog" } } } }
        default: &problem { $ref: "#/components/responses/Problem" }
  /parse:
    post:
      summary: Check a source and a pipeline without making a session
      requestBody: &input { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Input" } } } }
      responses: &nothing
        "204": { description: Done }
        default: *problem
  /traces:
    post:
      summary: Make a session of a trace file
      parameters:
        - &name { name: name, in: query, schema: { type: string }, description: The input's file name }
      requestBody: &traceFile { required: true, content: { application/octet-stream: {} } }
      responses: &created
        "201": &session { $ref: "#/components/responses/Session" }
        default: *problem
  /sessions:
    post:
      summary: Make a session and start its run
      requestBody: *input
      responses: *created
    get:
      summary: List this browser's 50 newest sessions and shares
      responses: &sessions
        "200":
          description: Sessions
          content: { application/json: { schema: { properties: { sessions: { type: array, items: { $ref: "#/components/schemas/Session" } } } } } }
        default: *problem
  /sessions/{id}:
    parameters: &byId
      - &id { name: id, in: path, required: true, schema: { type: string } }
    get:
      summary: Describe a session or a share
      responses: { "200": *session, default: *problem }
    patch:
      summary: Name a session whose run is over
      requestBody: { content: { application/json: { schema: { properties: { label: { type: string } } } } } }
      responses: *nothing
    delete:
      summary: Delete a session; its forks and shares stay
      responses: *nothing
  /sessions/{id}/source:
    parameters: *byId
    get:
      summary: The input as it was given
      responses: &text
        "200": { description: Text, content: { text/plain: {} } }
        default: *problem
  /sessions/{id}/trace:
    parameters: *byId
    get:
      summary: The steps so far as a trace file
      responses:
        "200": { description: The file, content: { application/octet-stream: {} } }
        default: *problem
  /sessions/{id}/continue:
    parameters: *byId
    post:
      summary: Extend a session (200) or fork it (201)
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Change" } } } }
      responses: { "200": *session, "201": *session, default: *problem }
  /sessions/{id}/copy:
    parameters: *byId
    post:
      summary: Make a session of one's own with the very same steps
      responses: *created
  /sessions/{id}/reduce:
    parameters: *byId
    post:
      summary: Make a fork of the smallest input and pipeline that keep a fault
      description: With no field it keeps the run's failure, or else its first step that differs.
      requestBody:
        content: { application/json: { schema: { properties: { step: { type: integer, description: "Keeps this step's failure or difference, or else its rule applying" }, fires: { type: string, description: Keeps the rule of this name applying } } } } }
      responses: *created
  /sessions/{id}/cancel:
    parameters: *byId
    post:
      summary: Stop the run and keep its steps
      responses: *nothing
  /sessions/{id}/forks:
    parameters: *byId
    get:
      summary: List the tree of forks, oldest first
      responses: *sessions
  /sessions/{id}/compare/{other}:
    parameters: [*id, { name: other, in: path, required: true, schema: { type: string } }]
    get:
      summary: Find the first steps at which two sessions differ
      responses:
        "200":
          description: Those steps, the rules that applied more or less often, and the diff between the two results. Names and locations are no difference
          content: { application/json: { schema: { properties: { diverged: &boolean { type: boolean }, step: &integer { type: integer }, otherStep: *integer, diff: &string { type: string }, same: *boolean, inputsDiffer: *boolean, markdown: *string, patterns: { type: array, items: { properties: { name: *string, old: *integer, new: *integer } } } } } } }
        default: *problem
  /sessions/{id}/socket:
    parameters: *byId
    get:
      summary: A WebSocket that streams steps and takes commands
      parameters:
        - { name: from, in: query, schema: *integer, description: How many steps the client has already }
        - { name: steps, in: query, schema: { type: boolean, default: true }, description: If false only the status is sent }
      responses: &socket
        "101": { description: The socket is open }
        default: *problem
  /sessions/{id}/steps:
    parameters: *byId
    get:
      summary: List the steps that pass every filter
      parameters:
        - &offset { name: offset, in: query, schema: *integer }
        - &limit { name: limit, in: query, schema: { type: integer, default: 1000 }, description: At most 100000 are returned }
        - { name: pass, in: query, schema: *string }
        - { name: kind, in: query, schema: *string }
        - { name: name, in: query, schema: *string }
        - { name: op, in: query, schema: *string }
        - { name: value, in: query, schema: *string }
        - { name: q, in: query, schema: *string, description: Text in the step's name or in a line that it changes }
      responses:
        "200":
          description: One page, and how many steps pass in all
          content: { application/json: { schema: { properties: { steps: { type: array, items: { $ref: "#/components/schemas/Step" } }, total: *integer } } } }
        default: *problem
  /sessions/{id}/steps/{n}:
    parameters: &byStep [*id, { name: n, in: path, required: true, schema: { type: string, pattern: "^([0-9]+|last)$" } }]
    get:
      summary: One step, with its pattern's summary
      responses:
        "200": { description: The step, content: { application/json: { schema: { $ref: "#/components/schemas/Step" } } } }
        default: *problem
  /sessions/{id}/steps/{n}/ir:
    parameters: *byStep
    get:
      summary: The module after a step; 0 is the input
      parameters:
        - { name: locations, in: query, schema: *boolean }
      responses: *text
  /sessions/{id}/steps/{n}/diff:
    parameters: *byStep
    get:
      summary: A unified diff
      parameters:
        - &from { name: from, in: query, schema: *integer, description: By default the step before }
        - { name: context, in: query, schema: { type: integer, default: 3 } }
      responses: *text
  /sessions/{id}/steps/{n}/lines:
    parameters: *byStep
    get:
      summary: A snapshot's lines, each with its op and the step that wrote it
      parameters: [*offset, *limit, { name: q, in: query, schema: *string, description: Only lines with this text }]
      responses:
        "200":
          description: One page, and how many lines pass in all
          content:
            application/json:
              schema:
                properties:
                  lines: { type: array, items: { properties: { line: *integer, depth: *integer, text: *string, op: *integer, step: *integer } } }
                  total: *integer
        default: *problem
  /sessions/{id}/steps/{n}/graph:
    parameters: *byStep
    get:
      summary: The control flow of the function that holds an op, or else the first change
      parameters: [*from, &op { name: op, in: query, schema: *integer, description: An op's id }]
      responses:
        "200":
          description: Its blocks, which name each other by index. The dominator is the immediate one, or -1
          content:
            application/json:
              schema:
                properties:
                  function: *string
                  blocks:
                    type: array
                    items: { properties: { name: *string, changed: *boolean, successors: &integers { type: array, items: *integer }, dominator: *integer } }
        default: *problem
  /sessions/{id}/steps/{n}/html:
    parameters: *byStep
    get:
      summary: A page that steps offline, and opens at this step
      responses:
        "200": { description: The file, content: { text/html: {} } }
        default: *problem
  /sessions/{id}/steps/{n}/test:
    parameters: *byStep
    get:
      summary: The step as a lit and FileCheck test
      responses: *text
  /sessions/{id}/steps/{n}/report:
    parameters: *byStep
    get:
      summary: The step as a bug report in Markdown; step 0 stands for the failure, or else the first step that differs
      responses: *text
  /sessions/{id}/steps/{n}/rule:
    parameters: *byStep
    get:
      summary: The step as a rule of one's own, if it is a plain rewrite
      responses: *text
  /rules:
    post:
      summary: Check rules of one's own
      requestBody:
        content: { application/json: { schema: { properties: { rules: *string } } } }
      responses:
        "200":
          description: A verdict on each rule, with an input and both results for one that is wrong
          content: { application/json: { schema: { properties: { rules: { type: array, items: { properties: { name: *string, line: *integer, sentence: *string, verdict: *string, input: { type: array, items: *string }, before: { type: array, items: *string }, after: { type: array, items: *string } } } } } } } }
        default: *problem
  /watch:
    get:
      summary: Where the runs of the file stand that the server was told to watch
      responses:
        "200":
          description: The newest session, the one before it, and why the file as it is now has none
          content: { application/json: { schema: { properties: { session: *string, previous: *string, error: *string } } } }
        default: *problem
  /sessions/{id}/steps/{n}/run:
    parameters: *byStep
    get:
      summary: Interpret a function of a snapshot
      parameters:
        - { name: function, in: query, schema: *string, description: By default the first }
        - { name: arg, in: query, schema: &strings { type: array, items: *string }, description: One for each parameter; by default their examples }
        - { name: world, in: query, schema: *string, description: That of a verdict }
      responses:
        "200": { description: What it did, content: { application/json: { schema: { $ref: "#/components/schemas/Run" } } } }
        default: *problem
  /sessions/{id}/steps/{n}/lanes:
    parameters: *byStep
    get:
      summary: How a warp's lanes hold the results of an op, or else the values that the step moved
      parameters: [*from, *op]
      responses:
        "200":
          description: The warp's size, the values in both snapshots, and the xor offsets of a reduction's butterfly
          content:
            application/json:
              schema:
                properties:
                  size: *integer
                  before: &holdings { type: array, items: { $ref: "#/components/schemas/Holding" } }
                  after: *holdings
                  shuffles: *integers
        default: *problem
  /sessions/{id}/steps/{n}/check:
    parameters: *byStep
    get:
      summary: Test whether a step keeps the program's meaning
      responses:
        "200": { description: The verdict, content: { application/json: { schema: { $ref: "#/components/schemas/Verdict" } } } }
        default: *problem
  /sessions/{id}/check:
    parameters: *byId
    get:
      summary: Check steps in order for about two seconds; ask again until it is done
      responses:
        "200":
          description: The verdicts so far, counted
          content:
            application/json:
              schema: { properties: { same: *integer, differ: *integer, notChecked: *integer, unchanged: *integer, firstDiffering: *integer, done: *boolean } }
        default: *problem
  /sessions/{id}/ops:
    parameters: *byId
    get:
      summary: Count the ops by name in the input and in the last snapshot
      responses:
        "200":
          description: The counts and, for an op that the input lacks, the step that introduced it
          content: { application/json: { schema: { properties: { ops: { type: array, items: { properties: { name: *string, before: *integer, after: *integer, introduced: *integer } } } } } } }
        default: *problem
  /sessions/{id}/constant:
    parameters: *byId
    get:
      summary: A large constant in full
      parameters:
        - { name: short, in: query, required: true, schema: *string, description: What a line or a diff has between the 0x and the closing quote }
      responses: *text
  /sessions/{id}/patterns:
    parameters: *byId
    get:
      summary: Count the steps by name, most frequent first
      responses:
        "200":
          description: The counts
          content: { application/json: { schema: { properties: { patterns: { type: array, items: { properties: { name: *string, kind: *string, count: *integer, first: *integer, ops: *integer } } } } } } }
        default: *problem
  /sessions/{id}/timeline:
    parameters: *byId
    get:
      summary: The number of ops at evenly spaced steps, and each pass's steps
      parameters:
        - { name: points, in: query, schema: { type: integer, default: 200, minimum: 2, maximum: 10000 } }
      responses:
        "200":
          description: The timeline
          content:
            application/json:
              schema:
                properties:
                  points: { type: array, items: { properties: { step: *integer, ops: *integer } } }
                  passes: { type: array, items: { properties: { name: *string, text: *string, first: *integer, last: *integer } } }
        default: *problem
  /sessions/{id}/history:
    parameters: *byId
    get:
      summary: The life of an op, named by its id or by a line of a step
      parameters:
        - { name: op, in: query, schema: *integer }
        - { name: step, in: query, schema: *integer }
        - { name: line, in: query, schema: *integer }
        - *offset
        - *limit
      responses:
        "200":
          description: The history, with each of its two lists paged
          content:
            application/json:
              schema:
                properties:
                  op: *integer
                  inputLine: *integer
                  totalChanges: *integer
                  totalAncestors: *integer
                  changes: { type: array, items: { properties: { step: *integer, kind: *string, other: *integer, text: *string } } }
                  ancestors: { type: array, items: { properties: { op: *integer, step: *integer, text: *string } } }
        default: *problem
  /sessions/{id}/why:
    parameters: *byId
    get:
      summary: What each rule of the session's passes says of the op on a line of a step
      parameters:
        - { name: step, in: query, schema: *integer }
        - { name: line, in: query, schema: *integer }
      responses:
        "200":
          description: The rules, in the order that the passes try them
          content:
            application/json:
              schema:
                properties:
                  attempts: { type: array, items: { properties: { pass: *string, name: *string, summary: *string, applies: *boolean, reason: *string } } }
                  note: { type: string, description: "Why there are no attempts, or what they cannot tell" }
        default: *problem
  /sessions/{id}/next:
    parameters: *byId
    get:
      summary: The nearest step that meets any of some breakpoints
      parameters:
        - { name: from, in: query, schema: *integer }
        - { name: direction, in: query, schema: { enum: [forward, backward] } }
        - { name: name, in: query, schema: *strings, description: A pattern }
        - { name: op, in: query, schema: *strings, description: A kind of op; in a log any pass that changes one }
        - { name: opId, in: query, schema: *integers, description: One op }
        - { name: line, in: query, schema: *integers, description: The op on a line of snapshot 0 }
        - { name: inputLine, in: query, schema: *integers, description: The op on a line of the source }
      responses:
        "200": { description: The step or null, content: { application/json: { schema: { properties: { step: { type: [integer, "null"] } } } } } }
        default: *problem
  /sessions/{id}/share:
    parameters: *byId
    post:
      summary: Freeze a copy behind a permanent link
      requestBody: { content: { application/json: { schema: { properties: { step: *integer, view: *string } } } } }
      responses: &shared
        "201":
          description: The share is stored
          content: { application/json: { schema: { properties: { id: *string, url: *string, markdown: *string, localOnly: *boolean, deleteKey: *string } } } }
        default: *problem
  /shares:
    post:
      summary: Share a trace file
      parameters: [*name, { name: step, in: query, schema: { type: integer, default: 1 } }]
      requestBody: *traceFile
      responses: *shared
  /shares/{id}:
    parameters: *byId
    delete:
      summary: Delete a share, from the browser that made it or with its key
      parameters:
        - { name: Delete-Key, in: header, schema: *string }
      responses: *nothing
  /presentations:
    post:
      summary: Begin a presentation
      responses:
        "201": { description: The followers' link and the presenter's secret, content: { application/json: { schema: { properties: { id: *string, url: *string, secret: *string } } } } }
        default: *problem
  /presentations/{id}/socket:
    parameters: *byId
    get:
      summary: A WebSocket that carries the presenter's view
      responses: *socket
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  responses:
    Session:
      description: A session
      content: { application/json: { schema: { $ref: "#/components/schemas/Session" } } }
    Problem:
      description: An error
      content:
        application/problem+json:
          schema: { properties: { status: *integer, title: *string, detail: *string, field: *string, line: *integer, column: *integer } }
  schemas:
    Input:
      properties:
        source: *string
        bytecode: { type: string, contentEncoding: base64, description: "In place of the source, for a compiler" }
        pipeline: *string
        name: *string
        disabled: *strings
        compiler: *string
        probe: *integers
        libraries: { type: array, description: Modules of transform sequences, items: { properties: { name: *string, source: *string } } }
    Change:
      properties:
        step: *integer
        pipeline: *string
        compiler: { type: string, description: "That runs the passes, if not the session's own; empty for the built-in ones" }
        source: *string
        apply: { properties: { line: *integer, pattern: *string } }
        disabled: *strings
        probe: *integers
        fork: *boolean
    Session:
      properties:
        id: *string
        url: *string
        name: *string
        pipeline: *string
        disabled: *strings
        compiler: *string
        probe: *integers
        state: { enum: [running, done, failed] }
        queued: *boolean
        error: *string
        steps: *integer
        parent: *string
        parentStep: *integer
        origin: *string
        label: *string
        shared: *boolean
        unfinished: { type: boolean, description: It was shared while it ran }
        step: *integer
        view: *string
        mine: *boolean
        created: { type: string, format: date-time }
        updated: { type: string, format: date-time }
    Step:
      properties:
        index: *integer
        pass: *string
        passIndex: *integer
        kind: *string
        name: *string
        summary: *string
        op: *string
        opId: *integer
        value: *string
        func: *string
        group: *string
        parent: *integer
        ops: *integer
        changed: *boolean
        events: { type: array, items: { properties: { kind: *string, op: *integer, other: *integer } } }
        notes: { type: array, items: { properties: { kind: *string, data: *string } } }
    Run:
      properties:
        function: *string
        args: *strings
        results: *strings
        outcome: { type: array, items: *string, description: "Events, results and memory, a line each" }
        output: { type: string, description: What the program printed }
        warning: { type: string, description: Undefined behaviour past which the run went on }
        failure: { description: Where and why the run stopped early, properties: { line: *integer, reason: *string } }
        values:
          type: array
          description: The last of each value on each lane, and how often the busiest lane computed it
          items: { properties: { name: *string, line: *integer, lanes: *strings, count: *integer } }
        functions:
          type: array
          description: All that could be run
          items:
            properties:
              name: *string
              lanes: *integer
              params: { type: array, items: { properties: { name: *string, type: *string, example: *string } } }
    Holding:
      properties:
        value: *string
        type: *string
        spread: { enum: [lane 0 only, uniform, distributed, per lane] }
        whole: { type: array, items: *integer, description: The shape as the warp sees it }
        part: { type: array, items: *integer, description: The shape of one lane's share }
    Verdict:
      properties:
        verdict: { enum: [same, differs, not checked, unchanged] }
        inputs: { type: integer, description: On how many it was the same }
        reason: *string
        function: *string
        input: *strings
        args: { type: array, items: *string, description: That input as the route run takes it }
        world: { type: string, description: "What was made up for calls that leave the module, as the route run takes it" }
        together: { description: The steps that were checked as one, properties: { first: *integer, last: *integer } }
        before: *strings
        after: *strings
    Catalog:
      properties:
        compilers: *strings
        passes:
          type: array
          items:
            properties:
              name: *string
              summary: *string
              options: { type: array, items: { properties: { name: *string, default: *string, summary: *string, choices: *strings } } }
