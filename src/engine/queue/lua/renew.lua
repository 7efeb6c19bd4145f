-- Prolongs the lease, stores what is left of the suspicion, and trims old notices.
-- Returns the backlog.
if not holds_lease() then return nil end
local lease_ms, kept_ms, suspects, crashes = ARGV[2], tonumber(ARGV[3]), ARGV[4], ARGV[5]

allow_writes()
redis.call('PEXPIRE', lease, lease_ms)
redis.call('HSET', state, 'suspects', suspects, 'crashes', crashes)
local now_ms = tonumber(redis.call('TIME')[1]) * 1000
redis.pcall('XTRIM', notices, 'MINID', string.format('%.0f', now_ms - kept_ms))
return redis.call('LLEN', requests)
