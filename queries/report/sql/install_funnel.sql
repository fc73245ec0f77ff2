select
    platform, installs, config, infrastructure, bootstrap, operators, unknown_stage,
    rate_of(installed, installs) as rate, rate_of(base_installed, base_installs) as baseline
from install_funnel
order by installs - installed desc, platform
