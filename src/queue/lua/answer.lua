-- Pushes answers, and acknowledges exactly those that it pushed. Each of the other keys is a reply
-- list or the rejected list. For each, the arguments go on with a count, that many message numbers
-- and that many answers.
-- Returns {place, error, ...} for the lists that took nothing, whose places count from 0.
if not holds_lease() then return nil end
local reply_seconds, last_rejected = ARGV[2], ARGV[3]
local call, pcall, keys, args = redis.call, redis.pcall, KEYS, ARGV

local pushed, pushed_count, refusals, at = {}, 0, {}, 4
allow_writes()
for k = FIRST_OTHER_KEY, #keys do
    local list, count = keys[k], tonumber(args[at])
    local result = pcall('LPUSH', list, unpack(args, at + count + 1, at + 2 * count))
    if type(result) == 'number' then
        if list == rejected then
            call('LTRIM', rejected, 0, last_rejected)
        else
            call('EXPIRE', list, reply_seconds)
        end
        for i = 1, count do pushed[pushed_count + i] = args[at + i] end
        pushed_count = pushed_count + count
    else
        refusals[#refusals + 1] = k - FIRST_OTHER_KEY
        refusals[#refusals + 1] = result.err
    end
    at = at + 2 * count + 1
end

if pushed_count > 0 then
    call('HDEL', in_flight, unpack(pushed))
    call('HINCRBY', state, 'answered', pushed_count)
end
return refusals
