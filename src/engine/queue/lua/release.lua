-- Hands the lease over, and leaves nothing in flight.
if not holds_lease() then return nil end

allow_writes()
put_back()
return redis.call('DEL', lease)
