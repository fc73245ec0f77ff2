select
    job, test, family, verdict, release, owner, blocking,
    rate_of(failures, runs) as rate, rate_of(base_failures, base_runs) as baseline,
    format('{:.3g}', p)::double as p, message
from regressions
order by p, family, job, release, test, test_key
