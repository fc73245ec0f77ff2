-- What is near its timeout? Spans whose 90th percentile uses much of the time allowed.
-- param: percent number = 70: The least share of the time allowed.
select
    job, kind, name, runs, failures, round(p50_s) as p50_s, round(p90_s) as p90_s, timeout_s,
    round(headroom_s) as headroom_s, percent(p90_s, timeout_s) as used_percent
from span_durations
where used_percent >= $percent
order by used_percent desc, job, kind, name
