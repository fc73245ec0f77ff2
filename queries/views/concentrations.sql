-- One row for each problem of blamed_runs that concentrates in a job, platform or release.
-- It has 3 or more runs, and 80% of them where at most half of all runs are. The narrowest such place is given.
-- column: dimension, place: Where, as in platform and aws.
-- column: runs_there, of_runs_there: The problem's runs there, and all rated runs there.
with places as materialized (
    select run_no, unnest(['job', 'platform', 'release']) as dimension, unnest([job, platform, release]) as place
    from rated_runs
    where in_period
),
sizes as (
    select dimension, place, count(*) as of_runs_there, sum(count(*)) over (partition by dimension) as all_runs
    from places
    group by dimension, place
),
spread as (
    select kind, problem, dimension, place, count(*) as runs_there, sum(count(*)) over (partition by kind, problem, dimension) as runs
    from blamed_runs join places using (run_no)
    group by kind, problem, dimension, place
)
select kind, problem, dimension, place, runs_there, of_runs_there
from spread join sizes using (dimension, place)
where runs >= setting('min_failures') and runs_there >= 0.8 * runs and 2 * of_runs_there <= all_runs
qualify row_number() over (partition by kind, problem order by of_runs_there, dimension) = 1
