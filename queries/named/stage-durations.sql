-- Percentiles of how long each install stage, or another kind of span, takes on each platform.
-- Only spans that succeeded are timed: a timeout is a lower bound.
-- param: kind text = stage: stage, step, terraform, ansible_task, ansible_phase, image_pull or olm_install.
select name, detail, platform, runs, failures, round(p50_s) as p50_s, round(p90_s) as p90_s, round(max_s) as max_s,
    round(base_p50_s) as base_p50_s, timeout_s
from platform_durations
where kind = $kind
order by p50_s desc nulls last, name, detail, platform
