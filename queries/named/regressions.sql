-- Jobs and tests that fail significantly more than in the baseline, then near misses to watch.
select
    verdict, coalesce(job, 'all of ' || release) as job, test, failures, runs,
    rate_text(failures, runs) as failure_rate,
    rate_text(base_failures, base_runs) as baseline,
    format('{:.2g}', p)::double as p
from regressions
order by verdict, regressions.p, job, test
