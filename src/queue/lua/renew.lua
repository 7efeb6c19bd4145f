-- Prolongs the lease, and trims old notices. Returns the backlog.
if not holds_lease() then return nil end
local lease_ms, kept_ms = ARGV[2], tonumber(ARGV[3])

allow_writes()
redis.call('PEXPIRE', lease, lease_ms)
local now_ms = tonumber(redis.call('TIME')[1]) * 1000
redis.pcall('XTRIM', notices, 'MINID', string.format('%.0f', now_ms - kept_ms))
return redis.call('LLEN', requests)
