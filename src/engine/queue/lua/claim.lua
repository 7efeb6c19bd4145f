-- Moves the oldest requests into the in-flight hash, numbered from `first`.
-- Returns {backlog, message, ...}.
if not holds_lease() then return nil end
local first, most, bytes_left = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local too_long, requests_left = tonumber(ARGV[5]), tonumber(ARGV[6])
local most_in_batch = tonumber(ARGV[7])

-- No request that needs deciding is shorter than {"id":1,"event":1}.
local SHORTEST_REQUEST = 18
local find = string.find

-- How many of those a message can hold, without parsing it. A batch message has the key
-- "requests", in which any letter may be an escape.
local function most_requests(message)
    if not (find(message, 'requests', 1, true) or find(message, '\\u00', 1, true)) then return 1 end
    return math.min(math.ceil(#message / SHORTEST_REQUEST), most_in_batch)
end

local claimed, count = {0}, 0
-- A few at a time, because nothing tells how large the messages are before they are read.
local chunk, is_done = 4, false
while not is_done do
    local wanted = math.min(chunk, most - count)
    local messages = redis.call('LRANGE', requests, -count - wanted, -count - 1)
    is_done = #messages < wanted or count + wanted == most
    for i = #messages, 1, -1 do
        local message = messages[i]
        -- What is left is still too long, so it is rejected even if it is put back.
        if #message > too_long then message = message:sub(1, too_long) end
        requests_left = requests_left - most_requests(message)
        if requests_left < 0 or bytes_left <= 0 then
            is_done = true
            break
        end
        count, bytes_left = count + 1, bytes_left - #message
        claimed[count + 1] = message
    end
    is_done = is_done or bytes_left <= 0
    chunk = math.min(chunk * 4, 64)
end

if count > 0 then
    -- Scripts do not roll back, so the copies are made before the originals go.
    allow_writes()
    local fields = {}
    for i = 1, count do
        fields[2 * i - 1], fields[2 * i] = string.format('%d', first + i - 1), claimed[i + 1]
    end
    redis.call('HSET', in_flight, unpack(fields))
    redis.call('HINCRBY', in_flight, 'count', count)
    redis.call('LTRIM', requests, 0, -count - 1)
end
claimed[1] = redis.call('LLEN', requests)
return claimed
