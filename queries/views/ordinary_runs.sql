-- The rated runs outside outages: what flakes, broken tests and regressions are judged on.
-- column: lane: Numbers each job, release and is_merged, as grouping by a number is quick.
-- cached
select *, (dense_rank() over (order by job, release, is_merged))::integer as lane
from rated_runs anti join outage_runs using (run_id)
