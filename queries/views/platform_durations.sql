-- One row for each span on each platform that ran it in the period, with its durations.
-- column: runs: Runs in which it succeeded; only those are in the percentiles.
-- column: failures: Runs in which it failed or timed out.
-- column: timeout_s: Its latest time limit.
select
    kind, name, detail, platform,
    count(s.seconds) filter (in_period) as runs,
    count(*) filter (in_period and failed) as failures,
    median(s.seconds) filter (in_period) as p50_s,
    quantile_cont(s.seconds, 0.9) filter (in_period) as p90_s,
    max(s.seconds) filter (in_period) as max_s,
    median(s.seconds) filter (not in_period) as base_p50_s,
    arg_max(timeout_s, run_no) as timeout_s
from span_samples as s join rated_runs using (run_no)
group by kind, name, detail, platform
having bool_or(in_period)
