# promtool test rules deploy/prometheus/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 15s

tests:
  - name: a good half, with one worker lost and a short backlog, and then half-time
    interval: 15s
    input_series:
      - {series: 'up{job="worker",instance="a"}', values: 1x180}
      - {series: 'up{job="worker",instance="b"}', values: 1x40 0x140}
      - {series: 'up{job="feed"}', values: 1x40 0 1x140}
      - {series: backcourt_lag_records, values: 3x40 400 3x140}
      - {series: 'backcourt_feed_latency_seconds_bucket{le="0.1"}', values: 0+290x180}
      - {series: 'backcourt_feed_latency_seconds_bucket{le="+Inf"}', values: 0+300x180}
      - {series: 'backcourt_tracking_frames_total{match="m"}', values: 0+300x120 36000x60}
      - {series: 'backcourt_tracking_frames_with_ball_total{match="m"}', values: 0+270x120 32400x60}
      - {series: 'backcourt_tracking_impossible_samples_total{match="m"}', values: 0+5x120 600x60}
      - {series: 'backcourt_tracking_late_frames_total{match="m"}', values: 0x40 4000x140}
      - {series: 'backcourt_records_skipped_total{cause="corrupt"}', values: 7x180}
      - {series: backcourt_clients_dropped_total, values: 0x180}
      - {series: 'backcourt_recognitions_total{side="offence",result="noise"}', values: 0+0.2x180}
      - {series: 'backcourt_recognitions_total{side="offence",result="tactic"}', values: 0x20 1+0.2x160}
      - {series: 'backcourt_model_info{hash="3fa9"}', values: 1x180}
      - {series: backcourt_models_rejected_total, values: 0x180}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[45m])
        eval_time: 45m
        exp_samples: []

  - name: everything that can go wrong
    interval: 15s
    input_series:
      - {series: 'up{job="worker"}', values: 0x100}
      - {series: backcourt_lag_records, values: 0+300x100}
      - {series: 'backcourt_feed_latency_seconds_bucket{le="1"}', values: 0+250x100}
      - {series: 'backcourt_feed_latency_seconds_bucket{le="2.5"}', values: 0+300x100}
      - {series: 'backcourt_feed_latency_seconds_bucket{le="+Inf"}', values: 0+300x100}
      - {series: 'backcourt_tracking_frames_total{match="silent"}', values: 900x100}
      - {series: 'backcourt_tracking_frames_total{match="m"}', values: 0+300x100}
      - {series: 'backcourt_tracking_frames_with_ball_total{match="m"}', values: 0+100x100}
      - {series: 'backcourt_tracking_impossible_samples_total{match="m"}', values: 0+400x100}
      - {series: 'backcourt_tracking_late_frames_total{match="m"}', values: 0+300x100}
      - {series: 'backcourt_records_skipped_total{cause="corrupt"}', values: 0x90 1x10}
      - {series: backcourt_clients_dropped_total, values: 0x90 1x10}
      - {series: 'backcourt_recognitions_total{side="offence",result="noise"}', values: 0+0.4x100}
      - {series: 'backcourt_recognitions_total{side="offence",result="tactic"}', values: 0x50 1x50}
      - {series: 'backcourt_model_info{hash="none"}', values: 1x100}
      - {series: backcourt_models_rejected_total, values: 0x10 1x90}
    promql_expr_test:
      - expr: count by (alertname, match) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="NoWorker"}', value: 1}
          - {labels: '{alertname="NoFeed"}', value: 1}
          - {labels: '{alertname="WorkerBehind"}', value: 1}
          - {labels: '{alertname="FeedLate"}', value: 1}
          - {labels: '{alertname="PositionsStopped",match="silent"}', value: 1}
          - {labels: '{alertname="BallLost",match="m"}', value: 1}
          - {labels: '{alertname="TrackingJumps",match="m"}', value: 1}
          - {labels: '{alertname="FramesLate",match="m"}', value: 1}
          - {labels: '{alertname="RecordsSkipped"}', value: 1}
          - {labels: '{alertname="ClientsDropped"}', value: 1}
          - {labels: '{alertname="MostlyNoise"}', value: 1}
          - {labels: '{alertname="NoModel"}', value: 1}
          - {labels: '{alertname="ModelRejected"}', value: 1}
