# For `promtool test rules`. Each case has a series that must fire and one that must not.
rule_files: [../../conf/alerts.yml]
tests:
  - name: a standby that takes over is a warning, and a queue without any daemon is critical
    interval: 1m
    input_series:
      - {series: 'up{job="headcount",queue="a",instance="a1"}', values: 1 1 0x9}
      - {series: 'up{job="headcount",queue="a",instance="a2"}', values: 1x11}
      - {series: 'up{job="headcount",queue="b",instance="b1"}', values: 1 1 0x9}
      - {series: 'up{job="other",queue="c",instance="c1"}', values: 0x11}
      - {series: 'headcount_lease_held{queue="a",instance="a1"}', values: 1 1 stale}
      - {series: 'headcount_lease_held{queue="a",instance="a2"}', values: 0 0 1x9}
      - {series: 'headcount_lease_held{queue="b",instance="b1"}', values: 1 1 stale}
    alert_rule_test:
      - {eval_time: 2m, alertname: HeadcountNoActiveDaemon}
      - eval_time: 3m
        alertname: HeadcountNoActiveDaemon
        exp_alerts:
          - exp_labels: {severity: critical, queue: b}
            exp_annotations: &inactive {summary: No daemon is deciding requests}
      - {eval_time: 3m, alertname: HeadcountDown}
      - eval_time: 4m
        alertname: HeadcountDown
        exp_alerts:
          - exp_labels: {severity: warning, job: headcount, queue: a, instance: a1}
            exp_annotations: {summary: a1 cannot be scraped}
          - exp_labels: {severity: warning, job: headcount, queue: b, instance: b1}
            exp_annotations: {summary: b1 cannot be scraped}

  - name: a single queue needs no label
    interval: 1m
    input_series:
      - {series: 'up{job="headcount",instance="a"}', values: 1x5}
      - {series: 'headcount_lease_held{instance="a"}', values: 1 1 1 0 0 0}
    alert_rule_test:
      - {eval_time: 2m, alertname: HeadcountNoActiveDaemon}
      - eval_time: 5m
        alertname: HeadcountNoActiveDaemon
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: *inactive}]

  - name: an outage fires, and a blip does not
    interval: 1m
    input_series:
      - {series: 'headcount_server_up{instance="a",server="database"}', values: 1 0 0}
      - {series: 'headcount_server_up{instance="a",server="redis"}', values: 0 1 0}
    alert_rule_test:
      - eval_time: 2m
        alertname: HeadcountServerUnreachable
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, server: database}
            exp_annotations: {summary: a cannot use its database server}

  - name: only the active daemon answers for the queue, and a rush that drains is no trouble
    interval: 1m
    input_series:
      - {series: 'headcount_lease_held{instance="stuck"}', values: 1x9}
      - {series: 'headcount_lease_held{instance="standby"}', values: 0x9}
      - {series: 'headcount_lease_held{instance="rush"}', values: 1x9}
      - {series: 'headcount_stalled{instance="stuck"}', values: 1x9}
      - {series: 'headcount_stalled{instance="standby"}', values: 1x9}
      - {series: 'headcount_stalled{instance="rush"}', values: 0x9}
      - {series: 'headcount_backlog_requests{instance="stuck"}', values: 20000x9}
      - {series: 'headcount_backlog_requests{instance="standby"}', values: 20000x9}
      - {series: 'headcount_backlog_requests{instance="rush"}', values: 0 0 0 0 900000 50000}
    alert_rule_test:
      - eval_time: 1m
        alertname: HeadcountStalled
        exp_alerts:
          - exp_labels: {severity: critical, instance: stuck}
            exp_annotations: {summary: Requests are waiting and none is answered}
      - eval_time: 5m
        alertname: HeadcountBacklog
        exp_alerts:
          - exp_labels: {severity: warning, instance: stuck}
            exp_annotations: {summary: 20000 requests are waiting}

  - name: a halt is told at once
    interval: 1m
    input_series:
      - {series: 'headcount_halted{instance="restored"}', values: 1x9}
      - {series: 'headcount_halted{instance="sound"}', values: 0x9}
    alert_rule_test:
      - eval_time: 0m
        alertname: HeadcountHalted
        exp_alerts:
          - exp_labels: {severity: critical, instance: restored}
            exp_annotations: {summary: "The database has gone back, or is another one"}

  - name: the slowest hundredth decides, and an idle daemon is not slow
    interval: 1m
    input_series:
      - {series: 'headcount_decision_seconds_bucket{instance="slow",le="1"}', values: 0+95x20}
      - {series: 'headcount_decision_seconds_bucket{instance="slow",le="5"}', values: 0+100x20}
      - {series: 'headcount_decision_seconds_bucket{instance="slow",le="+Inf"}', values: 0+100x20}
      - {series: 'headcount_decision_seconds_bucket{instance="fast",le="1"}', values: 0+999x20}
      - {series: 'headcount_decision_seconds_bucket{instance="fast",le="5"}', values: 0+1000x20}
      - {series: 'headcount_decision_seconds_bucket{instance="fast",le="+Inf"}', values: 0+1000x20}
      - {series: 'headcount_decision_seconds_bucket{instance="idle",le="5"}', values: 7x20}
      - {series: 'headcount_decision_seconds_bucket{instance="idle",le="+Inf"}', values: 7x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: HeadcountSlowDecisions
        exp_alerts:
          - exp_labels: {severity: warning, instance: slow}
            exp_annotations: {summary: One decision in a hundred takes over a second}

  - name: one bad outcome fires and then clears, and a refusal never fires
    interval: 1m
    input_series:
      - {series: 'headcount_requests_total{instance="a",op="hold",status="error"}', values: 0 1x20}
      - {series: 'headcount_requests_total{instance="b",op="hold",status="busy"}', values: 0 1x20}
      - {series: 'headcount_requests_total{instance="c",op="hold",status="full"}', values: 0+9x20}
      - {series: 'headcount_rejected_total{instance="a"}', values: 0 1x20}
    alert_rule_test:
      - eval_time: 2m
        alertname: HeadcountRequestErrors
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: Requests were answered with error}
      - eval_time: 2m
        alertname: HeadcountEventLocked
        exp_alerts:
          - exp_labels: {severity: warning, instance: b}
            exp_annotations: {summary: Requests were answered with busy}
      - eval_time: 2m
        alertname: HeadcountRejectedMessages
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: A producer sends messages that cannot be answered}
      - {eval_time: 12m, alertname: HeadcountRequestErrors}
      - {eval_time: 12m, alertname: HeadcountEventLocked}
      - {eval_time: 12m, alertname: HeadcountRejectedMessages}

  - name: one failover is not flapping
    interval: 1m
    input_series:
      - {series: 'headcount_recoveries_total{instance="a"}', values: 0+1x15}
      - {series: 'headcount_recoveries_total{instance="b"}', values: 1x7 2x7}
    alert_rule_test:
      - eval_time: 15m
        alertname: HeadcountFlapping
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: a keeps losing Redis or its lease}
