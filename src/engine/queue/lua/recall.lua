-- Returns the start of each message in flight whose number is among the arguments.
if not holds_lease() then return nil end
local start_bytes = tonumber(ARGV[2])

local starts = {}
for i = 3, #ARGV do
    local number = tonumber(ARGV[i])
    local message = messages_in(math.floor(number / GROUP))[number % GROUP + 1]
    starts[i - 2] = (message or ''):sub(1, start_bytes)
end
return starts
