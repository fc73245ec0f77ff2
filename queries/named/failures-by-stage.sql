-- At which stage installs fail, on each platform.
select platform, installs, config, infrastructure, bootstrap, operators, unknown_stage, installed,
    rate_text(installed, installs) as install_rate
from install_funnel
order by installs - installed desc, platform
