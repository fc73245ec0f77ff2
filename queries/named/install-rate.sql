-- The share of installs that succeed, by release and platform, against the baseline.
select
    release, platform,
    count(*) filter (in_period and is_installed) as installed,
    count(*) filter (in_period) as attempts,
    rate_text(installed, attempts) as install_rate,
    rate_text(count(*) filter (not in_period and is_installed), count(*) filter (not in_period)) as baseline
from installs
group by release, platform
having attempts > 0
order by installed / attempts, release, platform
