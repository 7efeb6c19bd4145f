-- Takes the lease if it is free, or was this daemon's under an earlier token. A daemon that has
-- halted only looks, and leaves the cause for `status` unless another daemon is at work.
-- Returns {backlog, the queue's id, its mark, the other holder}, and with the lease also
-- {..., how many were in flight, suspects, crashes}.
local daemon, lease_ms, new_id, crashes_to_suspect = ARGV[2], ARGV[3], ARGV[4], tonumber(ARGV[5])
local halt = ARGV[6]

local function stored(field) return redis.call('HGET', state, field) end

local function report(holder, ...)
    return {redis.call('LLEN', requests), stored('id') or '', stored('mark') or '', holder, ...}
end

local holder = redis.call('GET', lease)
if holder and holder:sub(1, #daemon) ~= daemon then return report(holder) end

if halt ~= '' then
    if stored('mark') and stored('halt') ~= halt then
        allow_writes()
        redis.call('HSET', state, 'halt', halt)
    end
    return report('')
end

allow_writes()
redis.call('SET', lease, token, 'PX', lease_ms)
redis.call('HSETNX', state, 'id', new_id)
local recovered = put_back()

-- Another daemon that left messages in flight has crashed. The count is of the crashes that the
-- oldest message has seen, so it starts again whenever the queue moves on.
local oldest = redis.sha1hex((redis.call('LRANGE', requests, -1, -1)[1] or ''):sub(1, 4096))
local crashes = stored('oldest') == oldest and tonumber(stored('crashes')) or 0
local suspects = tonumber(stored('suspects')) or 0
if recovered > 0 and stored('daemon') ~= daemon then crashes = crashes + 1 end
if suspects == 0 and crashes >= crashes_to_suspect then suspects, crashes = recovered, 0 end
redis.call('HSET', state, 'daemon', daemon, 'oldest', oldest, 'crashes', crashes,
           'suspects', suspects)

return report('', recovered, suspects, crashes)
