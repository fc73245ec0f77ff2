-- Is it one platform? Each cause's rate on each platform, against its rate on all the others.
-- "More here" means a one-sided Fisher test below 5%, uncorrected.
-- param: cause text = null: Only causes whose id, title or evidence holds this text.
with sizes as (
    select platform, count(*) as of_runs, sum(count(*)) over () as all_runs
    from rated_runs
    where in_period
    group by platform
),
hits as (
    select cause_id, with_ellipses(min(title)) as title, platform, count(*) as runs, sum(count(*)) over (partition by cause_id) as all_hits
    from period.causes join rated_runs using (run_id)
    where $cause is null or mentions($cause, cause_id, title, message)
    group by cause_id, platform
)
select
    title, h.platform, runs, of_runs,
    rate_text(runs, of_runs) as here,
    rate_text(all_hits - runs, all_runs - of_runs) as elsewhere,
    case
        when least(of_runs, all_runs - of_runs) < setting('min_runs') or all_hits < setting('min_failures') then 'too few to tell'
        when fisher_greater(runs, of_runs, all_hits - runs, all_runs - of_runs) > setting('false_discovery_rate') then 'no'
        when runs = all_hits then 'only here'
        else 'more here'
    end as verdict
from hits as h
join sizes as s on s.platform is not distinct from h.platform
order by all_hits desc, cause_id, runs desc, h.platform
