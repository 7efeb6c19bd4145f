-- Takes the lease if it is free, or was this daemon's under an earlier token.
-- Returns {backlog, holder}, or on success {backlog, the queue's id, how many were in flight}.
local daemon, lease_ms, new_id = ARGV[2], ARGV[3], ARGV[4]

local holder = redis.call('GET', lease)
if holder and holder:sub(1, #daemon) ~= daemon then
    return {redis.call('LLEN', requests), holder}
end

allow_writes()
redis.call('SET', lease, token, 'PX', lease_ms)
redis.call('HSETNX', state, 'id', new_id)
local recovered = put_back()
return {redis.call('LLEN', requests), redis.call('HGET', state, 'id'), recovered}
