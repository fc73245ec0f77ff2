-- One row for each rated run whose install succeeded or failed.
-- column: stages_passed: How many of config, infrastructure, bootstrap and operators it got through; NULL if it failed at an unknown stage.
select
    run_no, run_id, in_period, job, release, platform,
    install_result = 'success' as is_installed,
    failed_stage,
    if(is_installed, 4, list_position(['config', 'infrastructure', 'bootstrap', 'operators'], failed_stage) - 1) as stages_passed
from rated_runs
where install_result in ('success', 'failure', 'error')
