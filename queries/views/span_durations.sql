-- One row for each span in each job that ran it in the period, with its durations against the baseline.
-- column: runs, base_runs: Runs in which it succeeded; only those are in the percentiles.
-- column: failures: Runs of the period in which it failed or timed out.
-- column: timeout_s: Its latest time limit.
-- column: headroom_s: The time limit less p90_s.
-- column: p: One-sided Mann-Whitney test that it took longer than in the baseline; 1 with too few runs.
-- cached
with by_span as (
    select
        job, kind, name, detail,
        list(s.seconds) filter (in_period and s.seconds is not null) as recent,
        list(s.seconds) filter (not in_period and s.seconds is not null) as base,
        count_if(in_period and failed)::bigint as failures,
        arg_max(timeout_s, run_no) as timeout_s
    from span_samples as s join rated_runs using (run_no)
    group by job, kind, name, detail
    having bool_or(in_period)
),
numbered as materialized (
    select *, row_number() over () as span_no, coalesce(len(recent), 0) as runs, coalesce(len(base), 0) as base_runs
    from by_span
),
tied as (
    select span_no, seconds, count(*) as size, count_if(place <= runs) as recent_size
    from (select span_no, runs, unnest(recent || base) as seconds, generate_subscripts(recent || base, 1) as place
        from numbered
        where least(runs, base_runs) >= setting('slowdown_runs'))
    group by span_no, seconds
),
ranked as (
    select *, sum(size) over (partition by span_no order by seconds rows unbounded preceding) - (size - 1) / 2 as mid_rank
    from tied
),
sums as (
    select span_no, sum(recent_size * mid_rank) as rank_sum, sum(pow(size, 3) - size) as ties
    from ranked
    group by span_no
)
select
    job, kind, name, detail, runs, failures,
    list_median(recent) as p50_s,
    list_aggregate(recent, 'quantile_cont', 0.9) as p90_s,
    base_runs,
    list_median(base) as base_p50_s,
    timeout_s,
    timeout_s - p90_s as headroom_s,
    coalesce(rank_test_greater(rank_sum, runs, base_runs, ties), 1) as p
from numbered left join sums using (span_no)
