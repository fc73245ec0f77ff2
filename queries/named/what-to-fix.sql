-- What should we fix first? Problems ranked by the CI hours that they cost.
-- param: limit integer = 10: How many rows.
select rank, kind, title, hours, runs, trend, place as mostly_in, owner, evidence
from actions
order by rank
limit $limit
