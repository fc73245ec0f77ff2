select started_at, ended_at, runs, label, jobs, mass_failures, hours, payloads, cause_id, title, message, links
from outages
order by started_at
