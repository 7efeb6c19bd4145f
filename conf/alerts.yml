# Prometheus alert rules. They expect the job to be named headcount and, where there are several
# queues, each target to have a `queue` label that a daemon shares with its standbys.
groups:
  - name: headcount
    rules:
      - alert: HeadcountDown
        expr: up{job="headcount"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"

      # `up` stands in for the daemons that are down, and so report nothing.
      - alert: HeadcountNoActiveDaemon
        expr: >
          count by (queue) (up{job="headcount"})
          unless on (queue) headcount_lease_held == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No daemon is deciding requests

      - alert: HeadcountServerUnreachable
        expr: headcount_server_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use its {{ $labels.server }} server"

      - alert: HeadcountStalled
        expr: headcount_stalled == 1 and headcount_lease_held == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Requests are waiting and none is answered

      - alert: HeadcountHalted
        expr: headcount_halted == 1
        labels: {severity: critical}
        annotations:
          summary: The database has gone back, or is another one

      - alert: HeadcountBacklog
        expr: headcount_backlog_requests > 10000 and headcount_lease_held == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} requests are waiting"

      - alert: HeadcountSlowDecisions
        expr: histogram_quantile(0.99, rate(headcount_decision_seconds_bucket[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One decision in a hundred takes over a second

      - alert: HeadcountRequestErrors
        expr: sum without (op, status) (increase(headcount_requests_total{status="error"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Requests were answered with error

      - alert: HeadcountEventLocked
        expr: sum without (op, status) (increase(headcount_requests_total{status="busy"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Requests were answered with busy

      - alert: HeadcountRejectedMessages
        expr: increase(headcount_rejected_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A producer sends messages that cannot be answered

      - alert: HeadcountFlapping
        expr: increase(headcount_recoveries_total[15m]) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps losing Redis or its lease"
