-- One row for each platform with an install in the period, with the installs lost at each stage.
-- column: unknown_stage: Failed installs whose log does not show the stage.
select
    platform,
    count_if(in_period)::bigint as installs,
    count(*) filter (in_period and stages_passed = 0) as config,
    count(*) filter (in_period and stages_passed = 1) as infrastructure,
    count(*) filter (in_period and stages_passed = 2) as bootstrap,
    count(*) filter (in_period and stages_passed = 3) as operators,
    count(*) filter (in_period and stages_passed is null) as unknown_stage,
    count_if(in_period and is_installed)::bigint as installed,
    count_if(not in_period)::bigint as base_installs,
    count_if(not in_period and is_installed)::bigint as base_installed
from installs
group by platform
having bool_or(in_period)
