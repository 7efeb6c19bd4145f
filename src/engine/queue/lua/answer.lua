-- Pushes answers, and acknowledges exactly those that it pushed. Each of the other keys is a reply
-- list or the rejected list. `plan` has, for each in turn, a count and that many message numbers.
-- The answers follow it, in the same order.
-- Returns {place, error, ...} for the lists that took nothing, whose places count from 0.
if not holds_lease() then return nil end
local reply_seconds, last_rejected, plan = ARGV[2], ARGV[3], cjson.decode(ARGV[4])
local call, pcall, type, unpack, keys, args = redis.call, redis.pcall, type, unpack, KEYS, ARGV

local answered, answered_count, refusals, in_plan, in_args = {}, 0, {}, 1, 5
allow_writes()
for k = FIRST_OTHER_KEY, #keys do
    local list, count = keys[k], plan[in_plan]
    local result = pcall('LPUSH', list, unpack(args, in_args, in_args + count - 1))
    if type(result) == 'number' then
        if list == rejected then
            call('LTRIM', rejected, 0, last_rejected)
        else
            call('EXPIRE', list, reply_seconds)
        end
        for i = 1, count do answered[answered_count + i] = plan[in_plan + i] end
        answered_count = answered_count + count
    else
        refusals[#refusals + 1] = k - FIRST_OTHER_KEY
        refusals[#refusals + 1] = result.err
    end
    in_plan, in_args = in_plan + count + 1, in_args + count
end

if answered_count > 0 then
    call('HDEL', in_flight, unpack(answered))
    call('HINCRBY', state, 'answered', answered_count)
    if call('HINCRBY', in_flight, 'count', -answered_count) <= 0 then call('DEL', in_flight) end
end
return refusals
