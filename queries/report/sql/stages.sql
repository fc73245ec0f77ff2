select
    name, platform, runs, failures, round(p50_s, 1) as p50_s, round(p90_s, 1) as p90_s, round(base_p50_s, 1) as base_p50_s,
    timeout_s, round(timeout_s - p90_s, 1) as headroom_s
from platform_durations
where kind = 'stage' and runs > 0
order by list_position(['config', 'infrastructure', 'bootstrap', 'operators'], name) nulls last, name, platform
