# Generated: python -m backcourt_offline.asyncapi > docs/reference/asyncapi.yaml
asyncapi: 3.0.0
info:
  title: Backcourt
  version: 0.1.0
  description: Records of a match go in, and what the analyzer finds comes out. Times
    are whole milliseconds on the positions' clock, and lengths are metres. Ignore
    fields and message types that you do not know. `backcourt` in a topic's name is
    the default of --topic-prefix.
defaultContentType: application/json
servers:
  server:
    host: 127.0.0.1:8765
    protocol: ws
    description: '`backcourt serve` or `backcourt feed`.'
    security:
    - type: http
      scheme: bearer
      description: If it has any.
  kafka:
    host: 127.0.0.1:9092
    protocol: kafka
channels:
  ingest:
    address: /ingest
    description: Of `serve` only. It needs the write token, and speaks only when asked.
    servers:
    - $ref: '#/servers/server'
    messages:
      start:
        $ref: '#/components/messages/start'
      period:
        $ref: '#/components/messages/period'
      lineup:
        $ref: '#/components/messages/lineup'
      event:
        $ref: '#/components/messages/event'
      correction:
        $ref: '#/components/messages/correction'
      frames:
        $ref: '#/components/messages/frames'
      end:
        $ref: '#/components/messages/end'
      binary_frames:
        $ref: '#/components/messages/binary_frames'
      sync:
        $ref: '#/components/messages/sync'
      receipt:
        $ref: '#/components/messages/receipt'
      match_receipt:
        $ref: '#/components/messages/match_receipt'
    bindings:
      ws:
        query:
          type: object
          properties:
            match:
              type: string
              description: Makes each receipt a `match_receipt`, which tells of this
                match.
            token:
              type: string
              description: For clients that cannot send the Authorization header.
  feed:
    address: /feed
    description: A snapshot replaces all of its match, a message replaces the one
      with its id and a lower revision, and a retraction removes one. With the broadcast
      token, a tactic's `name` is its public name.
    servers:
    - $ref: '#/servers/server'
    messages:
      pass:
        $ref: '#/components/messages/pass'
      shot:
        $ref: '#/components/messages/shot'
      possession:
        $ref: '#/components/messages/possession'
      attack:
        $ref: '#/components/messages/attack'
      play:
        $ref: '#/components/messages/play'
      recognition:
        $ref: '#/components/messages/recognition'
      forecast:
        $ref: '#/components/messages/forecast'
      network:
        $ref: '#/components/messages/network'
      match_state:
        $ref: '#/components/messages/match_state'
      suspension:
        $ref: '#/components/messages/suspension'
      timeout:
        $ref: '#/components/messages/timeout'
      keeper:
        $ref: '#/components/messages/keeper'
      defence:
        $ref: '#/components/messages/defence'
      retraction:
        $ref: '#/components/messages/retraction'
      frame:
        $ref: '#/components/messages/frame'
      snapshot:
        $ref: '#/components/messages/snapshot'
    bindings:
      ws:
        query:
          type: object
          properties:
            match:
              type: string
              description: Only this match, which need not have begun.
            after:
              type: string
              description: The last `position` received, to get what was missed instead
                of snapshots. Give it empty on the first connection, so that messages
                carry their `position`.
            token:
              type: string
              description: For clients that cannot send the Authorization header.
  input:
    address: backcourt.input
    description: Keyed by match.
    servers:
    - $ref: '#/servers/kafka'
    messages:
      start:
        $ref: '#/components/messages/start'
      period:
        $ref: '#/components/messages/period'
      lineup:
        $ref: '#/components/messages/lineup'
      event:
        $ref: '#/components/messages/event'
      correction:
        $ref: '#/components/messages/correction'
      frames:
        $ref: '#/components/messages/frames'
      end:
        $ref: '#/components/messages/end'
      binary_frames:
        $ref: '#/components/messages/binary_frames'
  output:
    address: backcourt.output
    description: Keyed by match. At least once, with the club's names.
    servers:
    - $ref: '#/servers/kafka'
    messages:
      stored_pass:
        $ref: '#/components/messages/stored_pass'
      stored_shot:
        $ref: '#/components/messages/stored_shot'
      stored_possession:
        $ref: '#/components/messages/stored_possession'
      stored_attack:
        $ref: '#/components/messages/stored_attack'
      stored_play:
        $ref: '#/components/messages/stored_play'
      stored_recognition:
        $ref: '#/components/messages/stored_recognition'
      stored_forecast:
        $ref: '#/components/messages/stored_forecast'
      stored_network:
        $ref: '#/components/messages/stored_network'
      stored_match_state:
        $ref: '#/components/messages/stored_match_state'
      stored_suspension:
        $ref: '#/components/messages/stored_suspension'
      stored_timeout:
        $ref: '#/components/messages/stored_timeout'
      stored_keeper:
        $ref: '#/components/messages/stored_keeper'
      stored_defence:
        $ref: '#/components/messages/stored_defence'
      stored_retraction:
        $ref: '#/components/messages/stored_retraction'
      stored_shot_correction:
        $ref: '#/components/messages/stored_shot_correction'
      stored_tactic_names:
        $ref: '#/components/messages/stored_tactic_names'
  pictures:
    address: backcourt.pictures
    description: Kept briefly.
    servers:
    - $ref: '#/servers/kafka'
    messages:
      stored_frame:
        $ref: '#/components/messages/stored_frame'
  deadLetters:
    address: backcourt.dead-letters
    description: Records that were skipped.
    servers:
    - $ref: '#/servers/kafka'
    messages:
      dead_letter:
        $ref: '#/components/messages/dead_letter'
  moves:
    address: backcourt.moves
    description: The archive that `train` reads.
    servers:
    - $ref: '#/servers/kafka'
    messages:
      internal:
        $ref: '#/components/messages/internal'
  takes:
    address: backcourt.takes
    description: What operators put on air.
    servers:
    - $ref: '#/servers/kafka'
    messages:
      internal:
        $ref: '#/components/messages/internal'
  models:
    address: backcourt.models
    description: Models, for the workers.
    servers:
    - $ref: '#/servers/kafka'
    messages:
      internal:
        $ref: '#/components/messages/internal'
  checkpoints:
    address: backcourt.checkpoints
    description: The workers' state.
    servers:
    - $ref: '#/servers/kafka'
    messages:
      internal:
        $ref: '#/components/messages/internal'
operations:
  takeRecords:
    action: receive
    channel:
      $ref: '#/channels/ingest'
    messages:
    - $ref: '#/channels/ingest/messages/start'
    - $ref: '#/channels/ingest/messages/period'
    - $ref: '#/channels/ingest/messages/lineup'
    - $ref: '#/channels/ingest/messages/event'
    - $ref: '#/channels/ingest/messages/correction'
    - $ref: '#/channels/ingest/messages/frames'
    - $ref: '#/channels/ingest/messages/end'
    - $ref: '#/channels/ingest/messages/binary_frames'
  answerSync:
    action: receive
    channel:
      $ref: '#/channels/ingest'
    messages:
    - $ref: '#/channels/ingest/messages/sync'
    reply:
      channel:
        $ref: '#/channels/ingest'
      messages:
      - $ref: '#/channels/ingest/messages/receipt'
      - $ref: '#/channels/ingest/messages/match_receipt'
  sendFeed:
    action: send
    channel:
      $ref: '#/channels/feed'
    messages:
    - $ref: '#/channels/feed/messages/pass'
    - $ref: '#/channels/feed/messages/shot'
    - $ref: '#/channels/feed/messages/possession'
    - $ref: '#/channels/feed/messages/attack'
    - $ref: '#/channels/feed/messages/play'
    - $ref: '#/channels/feed/messages/recognition'
    - $ref: '#/channels/feed/messages/forecast'
    - $ref: '#/channels/feed/messages/network'
    - $ref: '#/channels/feed/messages/match_state'
    - $ref: '#/channels/feed/messages/suspension'
    - $ref: '#/channels/feed/messages/timeout'
    - $ref: '#/channels/feed/messages/keeper'
    - $ref: '#/channels/feed/messages/defence'
    - $ref: '#/channels/feed/messages/retraction'
    - $ref: '#/channels/feed/messages/frame'
    - $ref: '#/channels/feed/messages/snapshot'
  consumeRecords:
    action: receive
    channel:
      $ref: '#/channels/input'
    messages:
    - $ref: '#/channels/input/messages/start'
    - $ref: '#/channels/input/messages/period'
    - $ref: '#/channels/input/messages/lineup'
    - $ref: '#/channels/input/messages/event'
    - $ref: '#/channels/input/messages/correction'
    - $ref: '#/channels/input/messages/frames'
    - $ref: '#/channels/input/messages/end'
    - $ref: '#/channels/input/messages/binary_frames'
  storeMessages:
    action: send
    channel:
      $ref: '#/channels/output'
    messages:
    - $ref: '#/channels/output/messages/stored_pass'
    - $ref: '#/channels/output/messages/stored_shot'
    - $ref: '#/channels/output/messages/stored_possession'
    - $ref: '#/channels/output/messages/stored_attack'
    - $ref: '#/channels/output/messages/stored_play'
    - $ref: '#/channels/output/messages/stored_recognition'
    - $ref: '#/channels/output/messages/stored_forecast'
    - $ref: '#/channels/output/messages/stored_network'
    - $ref: '#/channels/output/messages/stored_match_state'
    - $ref: '#/channels/output/messages/stored_suspension'
    - $ref: '#/channels/output/messages/stored_timeout'
    - $ref: '#/channels/output/messages/stored_keeper'
    - $ref: '#/channels/output/messages/stored_defence'
    - $ref: '#/channels/output/messages/stored_retraction'
    - $ref: '#/channels/output/messages/stored_shot_correction'
    - $ref: '#/channels/output/messages/stored_tactic_names'
  storePictures:
    action: send
    channel:
      $ref: '#/channels/pictures'
    messages:
    - $ref: '#/channels/pictures/messages/stored_frame'
  storeDeadLetters:
    action: send
    channel:
      $ref: '#/channels/deadLetters'
    messages:
    - $ref: '#/channels/deadLetters/messages/dead_letter'
components:
  messages:
    start:
      payload:
        $ref: '#/components/schemas/MatchStart'
    period:
      payload:
        $ref: '#/components/schemas/Period'
    lineup:
      payload:
        $ref: '#/components/schemas/Lineup'
    event:
      payload:
        $ref: '#/components/schemas/ScoutEvent'
    correction:
      payload:
        $ref: '#/components/schemas/Correction'
    frames:
      payload:
        $ref: '#/components/schemas/Frames'
    end:
      payload:
        $ref: '#/components/schemas/MatchEnd'
    pass:
      payload:
        $ref: '#/components/schemas/Pass'
    shot:
      payload:
        $ref: '#/components/schemas/Shot'
    possession:
      payload:
        $ref: '#/components/schemas/Possession'
    attack:
      payload:
        $ref: '#/components/schemas/AttackSpan'
    play:
      payload:
        $ref: '#/components/schemas/Play'
    recognition:
      payload:
        $ref: '#/components/schemas/Recognition'
    forecast:
      payload:
        $ref: '#/components/schemas/Forecast'
    network:
      payload:
        $ref: '#/components/schemas/Network'
    match_state:
      payload:
        $ref: '#/components/schemas/MatchState'
    suspension:
      payload:
        $ref: '#/components/schemas/Suspension'
    timeout:
      payload:
        $ref: '#/components/schemas/TimeOut'
    keeper:
      payload:
        $ref: '#/components/schemas/KeeperChange'
    defence:
      payload:
        $ref: '#/components/schemas/DefenceChange'
    retraction:
      payload:
        $ref: '#/components/schemas/Retraction'
    frame:
      payload:
        $ref: '#/components/schemas/Frame'
    shot_correction:
      payload:
        $ref: '#/components/schemas/ShotCorrection'
    tactic_names:
      payload:
        $ref: '#/components/schemas/TacticNames'
    snapshot:
      payload:
        $ref: '#/components/schemas/Snapshot'
    receipt:
      payload:
        $ref: '#/components/schemas/Receipt'
    match_receipt:
      payload:
        $ref: '#/components/schemas/MatchReceipt'
    stored_pass:
      payload:
        $ref: '#/components/schemas/Pass'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_shot:
      payload:
        $ref: '#/components/schemas/Shot'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_possession:
      payload:
        $ref: '#/components/schemas/Possession'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_attack:
      payload:
        $ref: '#/components/schemas/AttackSpan'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_play:
      payload:
        $ref: '#/components/schemas/Play'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_recognition:
      payload:
        $ref: '#/components/schemas/Recognition'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_forecast:
      payload:
        $ref: '#/components/schemas/Forecast'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_network:
      payload:
        $ref: '#/components/schemas/Network'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_match_state:
      payload:
        $ref: '#/components/schemas/MatchState'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_suspension:
      payload:
        $ref: '#/components/schemas/Suspension'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_timeout:
      payload:
        $ref: '#/components/schemas/TimeOut'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_keeper:
      payload:
        $ref: '#/components/schemas/KeeperChange'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_defence:
      payload:
        $ref: '#/components/schemas/DefenceChange'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_retraction:
      payload:
        $ref: '#/components/schemas/Retraction'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_frame:
      payload:
        $ref: '#/components/schemas/Frame'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_shot_correction:
      payload:
        $ref: '#/components/schemas/ShotCorrection'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    stored_tactic_names:
      payload:
        $ref: '#/components/schemas/TacticNames'
      headers:
        $ref: '#/components/schemas/OutputHeaders'
      bindings:
        kafka:
          key:
            type: string
            description: The match's id.
    sync:
      contentType: text/plain
      payload:
        type: string
        const: sync
    binary_frames:
      contentType: application/octet-stream
      payload:
        type: string
        description: '`frames` in the binary form of docs/reference/records.md.'
        format: binary
    dead_letter:
      contentType: application/octet-stream
      payload:
        type: string
        description: The record as it came.
        format: binary
      headers:
        type: object
        properties:
          reason:
            type: string
            description: Why it was skipped.
          source:
            type: string
            description: Its PARTITION:OFFSET.
        required:
        - reason
        - source
    internal:
      contentType: application/octet-stream
      payload:
        type: string
        description: Backcourt's own, and not for other programs.
        format: binary
  schemas:
    AttackSpan:
      title: AttackSpan
      description: 'The time that a team spent in front of the other''s goal, as the
        players'' movement shows it.


        It needs no ball, and may hold several shots. `t_ms` is its start, and it
        is sent at its end.'
      type: object
      properties:
        type:
          enum:
          - attack
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        team:
          type: string
        end_ms:
          type: integer
        situation:
          anyOf:
          - type: string
          - type: 'null'
          description: Attackers against defenders without keepers. None if the defence
            is not tracked.
        formation:
          anyOf:
          - type: string
          - type: 'null'
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - team
      - end_ms
      - situation
      - formation
    Correction:
      title: Correction
      description: An analyst's word on a shot, which outranks the scout and the model.
      type: object
      properties:
        type:
          enum:
          - correction
        match:
          type: string
        shot:
          type: string
          default: ''
          description: The id of the shot's message. A shot that is added needs none.
        t_ms:
          type: integer
          default: 0
        outcome:
          anyOf:
          - enum:
            - blocked
            - goal
            - saved
            - unknown
            - wide
          - type: 'null'
          default: null
          description: '`unknown` clears it, whatever the scout has said.'
        side:
          anyOf:
          - enum:
            - defence
            - offence
          - type: 'null'
          default: null
          description: The recognition to set to `tactic`, if any.
        tactic:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: A tactic's id, or None for noise.
        action:
          anyOf:
          - enum:
            - add
            - remove
            - undo
          - type: 'null'
          default: null
          description: Adds a missed shot, removes a false one, or takes back all
            corrections of the shot.
        team:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: With `player`, `x`, `y` and `t_ms`, a shot to add. The server
            fills them in for others.
        player:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        x:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        y:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        v:
          const: 1
      required:
      - type
      - match
    DefenceChange:
      title: DefenceChange
      description: A team's formation from `t_ms` on. It is sent once two attacks
        in a row have met it.
      type: object
      properties:
        type:
          enum:
          - defence
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        team:
          type: string
        formation:
          type: string
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - team
      - formation
    Edge:
      title: Edge
      description: All passes from one player to another.
      type: object
      properties:
        from:
          type: string
        to:
          type: string
        passes:
          type: integer
        value:
          type: number
      required:
      - from
      - to
      - passes
      - value
    Forecast:
      title: Forecast
      description: 'A play that is being run. It stands until it is retracted or its
        possession ends.


        `t_ms` is when the call was made, and no later frame went into it.'
      type: object
      properties:
        type:
          enum:
          - forecast
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        team:
          type: string
        tactic:
          type: string
        name:
          type: string
        public_name:
          type: string
          description: What a broadcast may call the tactic. `name` is the club's
            own.
        flank:
          enum:
          - left
          - right
        confidence:
          type: number
          description: The chance that the play is run to its end.
        model:
          type: string
        finisher:
          anyOf:
          - type: string
          - type: 'null'
          description: The player who is likely to finish the play, at `x` and `y`.
        x:
          type: number
        y:
          type: number
        due_ms:
          type: integer
          description: When the play is expected to end.
        runs:
          type: array
          items:
            $ref: '#/components/schemas/Run'
          description: The finisher's, and those of the others who are expected to
            move.
        ball:
          type: array
          items:
            type: array
            minItems: 2
            maxItems: 2
            items:
            - type: number
            - type: number
          description: Its expected path, timed as the runs are. Empty if the model
            knows no ball.
        cluster:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The key of the cluster that matched. Unlike `tactic`, no edit
            or other model changes it.
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - team
      - tactic
      - name
      - public_name
      - flank
      - confidence
      - model
      - finisher
      - x
      - y
      - due_ms
      - runs
      - ball
      - cluster
    Frame:
      title: Frame
      description: The court at one instant, for drawing.
      type: object
      properties:
        type:
          enum:
          - frame
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        players:
          type: array
          items:
            type: array
            minItems: 4
            maxItems: 4
            items:
            - type: string
            - type: string
            - type: number
            - type: number
          description: Team, player, x and y of everyone on court.
        ball:
          anyOf:
          - type: array
            minItems: 2
            maxItems: 2
            items:
            - type: number
            - type: number
          - type: 'null'
        holder:
          anyOf:
          - type: string
          - type: 'null'
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - players
      - ball
      - holder
    Frames:
      title: Frames
      type: object
      properties:
        type:
          enum:
          - frames
        match:
          type: string
        tracks:
          type: array
          items:
            type: array
            minItems: 2
            maxItems: 2
            items:
            - type: string
            - type: string
        frames:
          type: array
          items:
            $ref: '#/components/schemas/_Instant'
        v:
          const: 1
      required:
      - type
      - match
      - tracks
      - frames
      description: One or more instants in the order of time. Each has one [x, y]
        in metres, or null for not seen, for each of the [team, player] `tracks`.
        Every ball's team is `ball`.
    Group:
      title: Group
      description: Players, and the value of all passes among them.
      type: object
      properties:
        players:
          type: array
          items:
            type: string
        score:
          type: number
      required:
      - players
      - score
    KeeperChange:
      title: KeeperChange
      description: Who keeps a team's goal from `t_ms` until its next such message.
      type: object
      properties:
        type:
          enum:
          - keeper
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        team:
          type: string
        keeper:
          anyOf:
          - type: string
          - type: 'null'
          description: None if the goal is empty, or if he is not known.
        empty_goal:
          anyOf:
          - type: boolean
          - type: 'null'
          description: None if the tracking has lost sight of the keeper.
        source:
          enum:
          - scout
          - tracking
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - team
      - keeper
      - empty_goal
      - source
    Lineup:
      title: Lineup
      description: Players' nominal positions, by player id. It adds to earlier line-ups.
      type: object
      properties:
        type:
          enum:
          - lineup
        match:
          type: string
        t_ms:
          type: integer
        positions:
          type: object
          additionalProperties:
            enum:
            - CB
            - GK
            - LB
            - LW
            - PV
            - RB
            - RW
          description: Where both teams use an id, the key is `TEAM/ID`.
        v:
          const: 1
      required:
      - type
      - match
      - t_ms
      - positions
    MatchEnd:
      title: MatchEnd
      description: Nothing more will come, so whatever is undecided is decided now.
      type: object
      properties:
        type:
          enum:
          - end
        match:
          type: string
        t_ms:
          type: integer
          default: 0
        v:
          const: 1
      required:
      - type
      - match
    MatchReceipt:
      title: MatchReceipt
      description: The receipt of a connection that has named a match in its address.
      type: object
      properties:
        type:
          enum:
          - receipt
        records:
          type: integer
          default: 0
        skipped:
          type: integer
          default: 0
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        run:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Identifies the server's run of the analyzer over the match,
            if it has the match.
        ended:
          type: boolean
          default: false
      required:
      - type
      - records
      - skipped
      - reason
      - run
      - ended
    MatchStart:
      title: MatchStart
      description: Declares whatever cannot be told from the past alone.
      type: object
      properties:
        type:
          enum:
          - start
        match:
          type: string
        t_ms:
          type: integer
          default: 0
        sport:
          type: string
          default: handball
        teams:
          type: array
          items:
            $ref: '#/components/schemas/Team'
          default: []
          description: Home team first. Objects of other teams are ignored. If empty,
            the first two seen play.
        roster:
          type: array
          items:
            $ref: '#/components/schemas/Player'
          default: []
        origin:
          enum:
          - centre
          - corner
          default: corner
        y_axis:
          enum:
          - down
          - up
          default: up
        has_periods:
          type: boolean
          default: false
          description: Whether Period records will follow, so that nothing before
            the first of them is play.
        simulated:
          type: boolean
          default: false
        v:
          const: 1
      required:
      - type
      - match
    MatchState:
      title: MatchState
      description: The scoreboard. Each match has one id, revised on every change.
      type: object
      properties:
        type:
          enum:
          - match_state
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        sport:
          type: string
        phase:
          enum:
          - break
          - ended
          - play
          - warm-up
        period:
          anyOf:
          - type: integer
          - type: 'null'
        clock_ms:
          anyOf:
          - type: integer
          - type: 'null'
          description: The match clock at `t_ms`. While `running`, it advances with
            the positions' clock.
        running:
          type: boolean
        score:
          type: object
          additionalProperties:
            type: integer
        teams:
          type: array
          items:
            $ref: '#/components/schemas/Team'
        players:
          type: array
          items:
            $ref: '#/components/schemas/Player'
        model:
          anyOf:
          - $ref: '#/components/schemas/ModelInfo'
          - type: 'null'
        unmatched_events:
          type: array
          items:
            $ref: '#/components/schemas/ScoutEvent'
          default: []
          description: The scout's shots that the tracking does not show. No `shot`
            is sent for them.
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - sport
      - phase
      - period
      - clock_ms
      - running
      - score
      - teams
      - players
      - model
      - unmatched_events
    ModelInfo:
      title: ModelInfo
      description: The model that is in use.
      type: object
      properties:
        hash:
          type: string
        simulated:
          type: boolean
          description: Whether it was trained on simulated play.
      required:
      - hash
      - simulated
    Naming:
      title: Naming
      description: What a cluster counts as. After a merge, `tactic` is not the cluster's
        `own_id`.
      type: object
      properties:
        tactic:
          type: string
        name:
          type: string
        public_name:
          type: string
        dismissed:
          type: boolean
        own_id:
          type: string
        own_names:
          anyOf:
          - type: array
            minItems: 2
            maxItems: 2
            items:
            - type: string
            - type: string
          - type: 'null'
          default: null
        edits:
          type: integer
          default: 0
      required:
      - tactic
      - name
      - public_name
      - dismissed
      - own_id
    Neighbour:
      title: Neighbour
      description: A training move, and how far it is from the recognised one.
      type: object
      properties:
        match:
          type: string
        t_ms:
          type: integer
        distance:
          type: number
      required:
      - match
      - t_ms
      - distance
    Network:
      title: Network
      description: A team's passes so far. Each team has one id, revised as the network
        grows.
      type: object
      properties:
        type:
          enum:
          - network
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        team:
          type: string
        nodes:
          type: array
          items:
            $ref: '#/components/schemas/Node'
        edges:
          type: array
          items:
            $ref: '#/components/schemas/Edge'
        groups:
          type: object
          additionalProperties:
            type: array
            items:
              $ref: '#/components/schemas/Group'
          description: The strongest groups by their size, best first.
        recent:
          $ref: '#/components/schemas/Recent'
          description: The last five minutes.
        substituted:
          type: array
          items:
            type: string
          description: The players among the nodes who were off the court at the team's
            latest pass.
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - team
      - nodes
      - edges
      - groups
      - recent
      - substituted
    Node:
      title: Node
      description: A player in a pass network, at the mean place of his touches, attacking
        to the right.
      type: object
      properties:
        player:
          type: string
        x:
          type: number
        y:
          type: number
        touches:
          type: integer
      required:
      - player
      - x
      - y
      - touches
    OutputHeaders:
      type: object
      properties:
        v:
          type: string
          const: '1'
        run:
          type: string
          description: Differs for each session of a match, whose messages have the
            same ids.
        sent:
          type: string
          description: The Kafka timestamp of the record that decided the message.
        input:
          type: string
          description: 'On a `match_state`: the offsets of its session''s input, as
            JSON.'
      required:
      - v
      - run
    Pass:
      title: Pass
      description: The ball went from one team-mate to another. `t_ms` is the release.
      type: object
      properties:
        type:
          enum:
          - pass
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        team:
          type: string
        from:
          type: string
        to:
          type: string
        value:
          type: number
        origin:
          type: array
          minItems: 2
          maxItems: 2
          items:
          - type: number
          - type: number
        destination:
          type: array
          minItems: 2
          maxItems: 2
          items:
          - type: number
          - type: number
        caught_ms:
          type: integer
        kind:
          type: string
          description: One of the sport's kinds in `pass_values.WEIGHTS`.
        canonical:
          type: array
          minItems: 2
          maxItems: 2
          items:
          - type: array
            minItems: 2
            maxItems: 2
            items:
            - type: number
            - type: number
          - type: array
            minItems: 2
            maxItems: 2
            items:
            - type: number
            - type: number
          description: The origin and destination, turned so that the team attacks
            to the right.
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - team
      - from
      - to
      - value
      - origin
      - destination
      - caught_ms
      - kind
      - canonical
    Period:
      title: Period
      description: A period starts or ends.
      type: object
      properties:
        type:
          enum:
          - period
        match:
          type: string
        t_ms:
          type: integer
        number:
          type: integer
        phase:
          enum:
          - end
          - start
        by_scout:
          type: boolean
          default: false
          description: Whether `t_ms` is a scout's, and so as late as the scout's
            other events.
        v:
          const: 1
      required:
      - type
      - match
      - t_ms
      - number
      - phase
    Play:
      title: Play
      description: One run of a tactic, anywhere in an attack. It is sent at its end;
        `t_ms` is its start.
      type: object
      properties:
        type:
          enum:
          - play
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        team:
          type: string
        end_ms:
          type: integer
        tactic:
          type: string
        name:
          type: string
        public_name:
          type: string
          description: What a broadcast may call the tactic. `name` is the club's
            own.
        flank:
          enum:
          - left
          - right
        confidence:
          type: number
          description: The chance that this is a run of the tactic, and not a coincidence.
        model:
          type: string
        players:
          type: array
          items:
            type: string
          description: The players who took its parts, those who carry it first.
        carriers:
          type: array
          items:
            type: string
          description: Those of them who run in it. The others stand or wander.
        situation:
          anyOf:
          - type: string
          - type: 'null'
        formation:
          anyOf:
          - type: string
          - type: 'null'
        clock_ms:
          anyOf:
          - type: integer
          - type: 'null'
          description: The match clock at its start, where it is known.
        cluster:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The key of the cluster that matched. Unlike `tactic`, no edit
            or other model changes it.
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - team
      - end_ms
      - tactic
      - name
      - public_name
      - flank
      - confidence
      - model
      - players
      - carriers
      - situation
      - formation
      - clock_ms
      - cluster
    Player:
      title: Player
      description: A player under the id that the positions use.
      type: object
      properties:
        id:
          type: string
        team:
          type: string
        name:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        number:
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - id
      - team
    Possession:
      title: Possession
      description: One team's spell with the ball. `t_ms` is its end.
      type: object
      properties:
        type:
          enum:
          - possession
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        team:
          type: string
        start_ms:
          type: integer
        end_ms:
          type: integer
        ended:
          enum:
          - interrupted
          - seven-metre won
          - shot
          - turnover
        passes:
          anyOf:
          - type: integer
          - type: 'null'
          description: None if only a scout tells of this possession. Its start is
            then set to its end.
        tactic:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The play that it came from, if it ended without a shot. A turnover
            counts against it.
        name:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        public_name:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        play:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The id of that play's message. None too if the play was broken
            off, and so has none.
        cluster:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The key of the cluster that matched. Unlike `tactic`, no edit
            or other model changes it.
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - team
      - start_ms
      - end_ms
      - ended
      - passes
      - tactic
      - name
      - public_name
      - play
      - cluster
    Receipt:
      title: Receipt
      description: All that one connection has sent so far has been analyzed or skipped.
      type: object
      properties:
        type:
          enum:
          - receipt
        records:
          type: integer
          default: 0
        skipped:
          type: integer
          default: 0
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Why the first skipped record was skipped.
      required:
      - type
      - records
      - skipped
      - reason
    Recent:
      title: Recent
      description: The network of the passes that were caught after `start_ms`.
      type: object
      properties:
        start_ms:
          type: integer
        nodes:
          type: array
          items:
            $ref: '#/components/schemas/Node'
        edges:
          type: array
          items:
            $ref: '#/components/schemas/Edge'
        groups:
          type: object
          additionalProperties:
            type: array
            items:
              $ref: '#/components/schemas/Group'
          description: Only of players who are still on court.
      required:
      - start_ms
      - nodes
      - edges
      - groups
    Recognition:
      title: Recognition
      description: The tactic behind one side of a shot, or noise with a reason. `t_ms`
        is the shot's.
      type: object
      properties:
        type:
          enum:
          - recognition
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        shot:
          type: string
        team:
          type: string
          description: 'The team that this side describes: for `defence`, the one
            that was shot at.'
        side:
          enum:
          - defence
          - offence
        tactic:
          anyOf:
          - type: string
          - type: 'null'
        name:
          anyOf:
          - type: string
          - type: 'null'
        flank:
          anyOf:
          - enum:
            - left
            - right
          - type: 'null'
        formation:
          anyOf:
          - type: string
          - type: 'null'
        confidence:
          type: number
        model:
          anyOf:
          - type: string
          - type: 'null'
        reason:
          anyOf:
          - type: string
          - type: 'null'
        nearest:
          type: array
          items:
            $ref: '#/components/schemas/Neighbour'
        public_name:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: What a broadcast may call the tactic. `name` is the club's
            own.
        play:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: For the offence, the id of the `play` message that the shot
            came from, if any.
        cluster:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The key of the cluster that matched. Unlike `tactic`, no edit
            or other model changes it.
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - shot
      - team
      - side
      - tactic
      - name
      - flank
      - formation
      - confidence
      - model
      - reason
      - nearest
      - public_name
      - play
      - cluster
    Retraction:
      title: Retraction
      description: The message `of` no longer holds. A shot takes its recognitions
        with it.
      type: object
      properties:
        type:
          enum:
          - retraction
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        of:
          type: string
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - of
    Run:
      title: Run
      description: Where a player is expected to go.
      type: object
      properties:
        player:
          type: string
        path:
          type: array
          items:
            type: array
            minItems: 2
            maxItems: 2
            items:
            - type: number
            - type: number
          description: A place every 250 ms, the last at the forecast's `due_ms`.
      required:
      - player
      - path
    ScoutEvent:
      title: ScoutEvent
      description: What a scout logged. A later event with the same id corrects or
        deletes it.
      type: object
      properties:
        type:
          enum:
          - event
        match:
          type: string
        id:
          type: string
        t_ms:
          type: integer
          description: When the scout logged it, which may be half a minute off.
        kind:
          enum:
          - clock_start
          - clock_stop
          - disqualification
          - keeper_off
          - keeper_on
          - other
          - seven_metre_won
          - shot
          - suspension
          - timeout
          - timeout_over
          - turnover
        team:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        player:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        outcome:
          anyOf:
          - enum:
            - blocked
            - goal
            - saved
            - wide
          - type: 'null'
          default: null
        missed:
          type: boolean
          default: false
          description: Whether it is known to be no goal, though not how. The ball's
            flight may then tell.
        seven_metre:
          type: boolean
          default: false
        clock_ms:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: The match clock, counted from the first throw-off.
        deleted:
          type: boolean
          default: false
        period:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        keeper:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The goalkeeper who faced a shot, where the scout names one.
        zone:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Where a shot was thrown, such as `line`, `left wing` or `centre
            back`.
        fast_break:
          type: boolean
          default: false
        empty_goal:
          type: boolean
          default: false
          description: Whether a shot was thrown at a goal without a keeper.
        v:
          const: 1
      required:
      - type
      - match
      - id
      - t_ms
      - kind
    Shot:
      title: Shot
      description: An attempt to score. `t_ms` is the release, and `x` and `y` are
        the shooter's place.
      type: object
      properties:
        type:
          enum:
          - shot
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        team:
          type: string
        player:
          type: string
        x:
          type: number
        y:
          type: number
        speed:
          anyOf:
          - type: number
          - type: 'null'
          description: The ball's highest speed up to the moment of the decision,
            in m/s.
        outcome:
          anyOf:
          - enum:
            - blocked
            - goal
            - saved
            - wide
          - type: 'null'
        situation:
          anyOf:
          - type: string
          - type: 'null'
          description: None if the defence is not tracked.
        clock_ms:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: The match clock at the release, where it is known.
        move:
          anyOf:
          - $ref: '#/components/schemas/Sketch'
          - type: 'null'
          default: null
          description: For replays. None for a seven-metre, a throw from the own half,
            or with poor tracking.
        outcome_source:
          anyOf:
          - enum:
            - analyst
            - flight
            - scout
          - type: 'null'
          default: null
          description: Who says so. `flight` is the ball's track, where a scout said
            only that the shot missed.
        missed:
          type: boolean
          default: false
          description: Whether it is known to be no goal. `outcome` is still None
            if nothing tells how it missed.
        event:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The id of the scout's event for this shot.
        corrected:
          type: boolean
          default: false
          description: Whether an analyst has added it, or has corrected its outcome
            or a tactic.
        aim:
          anyOf:
          - type: array
            minItems: 2
            maxItems: 2
            items:
            - type: number
            - type: number
          - type: 'null'
          default: null
          description: Where the ball's course meets the goal line, once a scout has
            logged the shot.
        zone:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The scout's word for its place, or `empty goal`. Only in a
            match without tracking.
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - team
      - player
      - x
      - y
      - speed
      - outcome
      - situation
      - clock_ms
      - move
      - outcome_source
      - missed
      - event
      - corrected
      - aim
      - zone
    ShotCorrection:
      title: ShotCorrection
      description: An analyst's correction. The feed does not pass it on, but revises
        what it changes.
      type: object
      properties:
        type:
          enum:
          - shot_correction
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        record:
          $ref: '#/components/schemas/Correction'
        cluster:
          anyOf:
          - type: string
          - type: 'null'
          description: The cluster that the record's `tactic` stood for when it was
            made.
        naming:
          anyOf:
          - $ref: '#/components/schemas/Naming'
          - type: 'null'
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - record
      - cluster
      - naming
    Sketch:
      title: Sketch
      description: 'The 5.5 s before a shot, attacking to the right, at evenly spaced
        instants.


        A place is two bytes, x and y, each 6 * (metres + 1). An empty slot has 255
        throughout.'
      type: object
      properties:
        attackers:
          type: array
          items:
            anyOf:
            - type: string
            - type: 'null'
          description: 'The player in each slot: left wing to right wing, then the
            keeper.'
        shooter:
          type: integer
          description: A slot.
        players:
          type: string
          contentEncoding: base64
          description: 23 places for each attacking slot, then for each defending
            one.
        ball:
          type: string
          contentEncoding: base64
          description: 55 places.
        holder:
          type: string
          contentEncoding: base64
          description: For each of the ball's places, the attacking slot that has
            it, or 255.
      required:
      - attackers
      - shooter
      - players
      - ball
      - holder
    Snapshot:
      title: Snapshot
      description: 'A match so far, sent on connect: the latest revision of all that
        still holds, in order.'
      type: object
      properties:
        type:
          enum:
          - snapshot
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        messages:
          type: array
          items:
            anyOf:
            - $ref: '#/components/schemas/Pass'
            - $ref: '#/components/schemas/Shot'
            - $ref: '#/components/schemas/Possession'
            - $ref: '#/components/schemas/AttackSpan'
            - $ref: '#/components/schemas/Play'
            - $ref: '#/components/schemas/Recognition'
            - $ref: '#/components/schemas/Forecast'
            - $ref: '#/components/schemas/Network'
            - $ref: '#/components/schemas/MatchState'
            - $ref: '#/components/schemas/Suspension'
            - $ref: '#/components/schemas/TimeOut'
            - $ref: '#/components/schemas/KeeperChange'
            - $ref: '#/components/schemas/DefenceChange'
            - $ref: '#/components/schemas/Retraction'
            - $ref: '#/components/schemas/Frame'
            - $ref: '#/components/schemas/ShotCorrection'
            - $ref: '#/components/schemas/TacticNames'
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - messages
    Suspension:
      title: Suspension
      description: A team is a player short for two minutes. `t_ms` is the start.
      type: object
      properties:
        type:
          enum:
          - suspension
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        team:
          type: string
        player:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Only a scout names him.
        clock_ms:
          anyOf:
          - type: integer
          - type: 'null'
          description: The match clock at the start, where it is known.
        end_ms:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: None while it is being served.
        source:
          enum:
          - scout
          - tracking
        disqualified:
          type: boolean
          default: false
          description: Whether a scout has logged a red or blue card. Another player
            then comes back for him.
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - team
      - player
      - clock_ms
      - end_ms
      - source
      - disqualified
    TacticNames:
      title: TacticNames
      description: A change of model. The feed does not pass it on, but revises what
        has another name now.
      type: object
      properties:
        type:
          enum:
          - tactic_names
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        before:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Naming'
          description: The names in the model that was in use, by cluster.
        after:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Naming'
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - before
      - after
    Team:
      title: Team
      description: A team under the id that the positions use.
      type: object
      properties:
        id:
          type: string
        name:
          type: string
      required:
      - id
      - name
    TimeOut:
      title: TimeOut
      description: A team's time-out. `t_ms` is when it was called.
      type: object
      properties:
        type:
          enum:
          - timeout
        id:
          type: string
        match:
          type: string
        t_ms:
          type: integer
        revision:
          type: integer
          default: 0
        team:
          type: string
        clock_ms:
          anyOf:
          - type: integer
          - type: 'null'
        end_ms:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: None while it lasts.
        source:
          enum:
          - scout
          - tracking
        position:
          type: string
          description: Only on a feed given `after`.
      required:
      - type
      - id
      - match
      - t_ms
      - revision
      - team
      - clock_ms
      - end_ms
      - source
    _Instant:
      title: _Instant
      type: object
      properties:
        t_ms:
          type: integer
        xy:
          type: array
          items:
            anyOf:
            - type: array
              minItems: 2
              maxItems: 2
              items:
              - anyOf:
                - type: number
                - type: 'null'
              - anyOf:
                - type: number
                - type: 'null'
            - type: 'null'
      required:
      - t_ms
      - xy
