-- Pushes replies, and acknowledges exactly those that it pushed. After the first four, the
-- arguments come in threes: number, list ('' for the rejected list) and JSON.
-- Returns {number, start of its message, ...} for those whose reply key is not a list, and
-- {number, '', ...} for those that the rejected list would not take.
if not holds_lease() then return nil end
local reply_seconds, last_rejected, start_bytes = ARGV[2], ARGV[3], tonumber(ARGV[4])
local call, pcall, args = redis.call, redis.pcall, ARGV

local pushed, count, misfits, failure = {}, 0, {}, nil
allow_writes()
for i = 5, #args, 3 do
    local number, list = args[i], args[i + 1]
    local result = pcall('LPUSH', list == '' and rejected or list, args[i + 2])
    if type(result) == 'number' then
        if list == '' then
            call('LTRIM', rejected, 0, last_rejected)
        else
            call('EXPIRE', list, reply_seconds)
        end
        count = count + 1
        pushed[count] = number
    elseif result.err:find('WRONGTYPE', 1, true) then
        local message = list ~= '' and call('HGET', in_flight, number) or ''
        misfits[#misfits + 1] = number
        misfits[#misfits + 1] = message:sub(1, start_bytes)
    else
        failure = result
        break
    end
end

if count > 0 then
    call('HDEL', in_flight, unpack(pushed))
    call('HINCRBY', state, 'answered', count)
end
return failure or misfits
