-- One row for each test in each lane of ordinary runs, with its counts in the period and in the baseline.
-- column: failures, base_failures: Runs in which it failed for good.
-- column: flakes, base_flakes: Runs in which it both failed and passed.
-- cached
with bits as (
    -- A test may be in several suites of a run. A bit for each run counts that run once, at a
    -- fraction of the cost of count(distinct).
    select
        lane, test_key, in_period,
        bit_or(bit) as ran,
        bit_or(if(status = 'failed', bit, 0)) as failed,
        bit_or(if(status = 'flaked', bit, 0)) as flaked
    from test_results
    join (
        select run_no, in_period, place // 62 as word, 1::bigint << (place % 62) as bit
        from (select *, row_number() over (partition by lane order by run_no) as place from ordinary_runs)
    ) using (run_no)
    group by lane, test_key, in_period, word
),
counted as (
    select
        lane, test_key,
        sum(if(in_period, bit_count(ran), 0))::bigint as runs,
        sum(if(in_period, bit_count(failed), 0))::bigint as failures,
        sum(if(in_period, bit_count(flaked & ~failed), 0))::bigint as flakes,
        sum(if(in_period, 0, bit_count(ran)))::bigint as base_runs,
        sum(if(in_period, 0, bit_count(failed)))::bigint as base_failures,
        sum(if(in_period, 0, bit_count(flaked & ~failed)))::bigint as base_flakes
    from bits
    group by lane, test_key
)
select job, release, is_merged, test_key, runs, failures, flakes, base_runs, base_failures, base_flakes
from counted join (select distinct lane, job, release, is_merged from ordinary_runs) using (lane)
