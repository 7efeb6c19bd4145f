-- Moves the oldest requests into the in-flight hash, numbered from `first_number`.
-- Returns {backlog, message, ...}.
if not holds_lease() then return nil end
local first_number, most, bytes_left = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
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
local chunk = 4
while count < most and bytes_left > 0 do
    local wanted = math.min(chunk, most - count)
    local messages = redis.call('LRANGE', requests, -wanted, -1)
    local fields, taken = {}, 0
    for i = #messages, 1, -1 do
        local message = messages[i]
        -- What is left is still too long, so it is rejected even if it is put back.
        if #message > too_long then message = message:sub(1, too_long) end
        requests_left = requests_left - most_requests(message)
        if requests_left < 0 then break end
        fields[2 * taken + 1] = string.format('%d', first_number + count)
        fields[2 * taken + 2] = message
        taken, count = taken + 1, count + 1
        claimed[count + 1] = message
        bytes_left = bytes_left - #message
        if bytes_left <= 0 then break end
    end
    if taken == 0 then break end

    -- Scripts do not roll back, so the copy is made before the original goes.
    allow_writes()
    redis.call('HSET', in_flight, unpack(fields))
    redis.call('LTRIM', requests, 0, -taken - 1)
    if taken < wanted then break end
    chunk = math.min(chunk * 4, 64)
end
claimed[1] = redis.call('LLEN', requests)
return claimed
