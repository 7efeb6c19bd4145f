-- Returns the start of each message in flight whose number is among the arguments.
if not holds_lease() then return nil end
local start_bytes = tonumber(ARGV[2])

local starts = {}
for i = 3, #ARGV do
    starts[i - 2] = (redis.call('HGET', in_flight, ARGV[i]) or ''):sub(1, start_bytes)
end
return starts
