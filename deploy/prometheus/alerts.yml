# `page`: the bench is missing something now. `warn`: look into it before the next match.
groups:
  - name: backcourt
    rules:
      - alert: NoWorker
        expr: absent(up{job="worker"} == 1)
        for: 30s
        labels: {severity: page}
        annotations: {summary: No worker is running. Records wait in Kafka until one is.}
      - alert: NoFeed
        expr: absent(up{job="feed"} == 1)
        for: 30s
        labels: {severity: page}
        annotations: {summary: No feed is running.}
      - alert: WorkerBehind
        # Ten seconds of one match, sent frame by frame.
        expr: backcourt_lag_records > 200
        for: 30s
        labels: {severity: page}
        annotations: {summary: A worker is not keeping up. Restart it or add workers.}
      - alert: FeedLate
        expr: histogram_quantile(0.95, sum by (le) (rate(backcourt_feed_latency_seconds_bucket[1m]))) > 1
        for: 1m
        labels: {severity: page}
        annotations: {summary: More than one message in twenty takes over a second.}
      - alert: PositionsStopped
        # Longer than half-time, during which many exports pause.
        expr: sum by (match) (increase(backcourt_tracking_frames_total[1m])) == 0
        for: 20m
        labels: {severity: warn}
        annotations: {summary: An open match has had no positions for 20 minutes.}
      - alert: BallLost
        expr: >-
          sum by (match) (rate(backcourt_tracking_frames_with_ball_total[2m]))
          / sum by (match) (rate(backcourt_tracking_frames_total[2m])) < 0.5
        for: 3m
        labels: {severity: page}
        annotations: {summary: The ball is missing from most frames. Check its sensor.}
      - alert: TrackingJumps
        expr: >-
          sum by (match) (rate(backcourt_tracking_impossible_samples_total[2m]))
          / sum by (match) (rate(backcourt_tracking_frames_total[2m])) > 1
        for: 3m
        labels: {severity: warn}
        annotations: {summary: Every frame has an impossible position. Check anchors and units.}
      - alert: FramesLate
        expr: sum by (match) (rate(backcourt_tracking_late_frames_total[1m])) > 2
        for: 2m
        labels: {severity: warn}
        annotations: {summary: Frames are ignored as late. Check for a second sender or a clock that jumped back.}
      - alert: RecordsSkipped
        expr: sum by (cause) (increase(backcourt_records_skipped_total[5m])) > 0
        labels: {severity: warn}
        annotations: {summary: Records were skipped. The dead-letter topic has them with the reasons.}
      - alert: ClientsDropped
        expr: sum(increase(backcourt_clients_dropped_total[5m])) > 0
        labels: {severity: warn}
        annotations: {summary: A client was closed for reading too slowly.}
      - alert: MostlyNoise
        expr: >-
          sum(increase(backcourt_recognitions_total{side="offence",result="noise"}[30m]))
          / (sum(increase(backcourt_recognitions_total{side="offence"}[30m])) >= 20) > 0.9
        labels: {severity: warn}
        annotations: {summary: Nine attacks in ten are noise. Check the tracking and the model.}
      - alert: NoModel
        expr: backcourt_model_info{hash="none"}
        for: 1m
        labels: {severity: warn}
        annotations: {summary: A worker has no model and calls every move noise.}
      - alert: ModelRejected
        expr: sum(increase(backcourt_models_rejected_total[1h])) > 0
        labels: {severity: warn}
        annotations: {summary: A new model could not be used. The old one stays.}
