-- One row for each test in each job and release, on merged code or not, with its counts in ordinary runs.
-- column: runs, base_runs: Runs in which it ran, in the period and in the baseline.
-- column: failures, base_failures: Runs in which it failed for good.
-- column: flakes, base_flakes: Runs in which it both failed and passed.
-- cached
select
    job_key, release, is_merged, test_key,
    sum(if(in_period, bit_count(ran), 0))::bigint as runs,
    sum(if(in_period, bit_count(failed), 0))::bigint as failures,
    sum(if(in_period, bit_count(flaked), 0))::bigint as flakes,
    sum(if(in_period, 0, bit_count(ran)))::bigint as base_runs,
    sum(if(in_period, 0, bit_count(failed)))::bigint as base_failures,
    sum(if(in_period, 0, bit_count(flaked)))::bigint as base_flakes
from test_bits
group by job_key, release, is_merged, test_key
