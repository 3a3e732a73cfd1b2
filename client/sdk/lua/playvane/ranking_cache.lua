-- Recent rankings, so that a game has something to show in an outage. Two questions are alike if
-- they have the same count, pool, candidates and location.
local json = require("playvane.json")

local RankingCache = {}
RankingCache.__index = RankingCache

-- When the newer half has this much, it replaces the older.
local HALF_BYTES = 2 * 1024 * 1024

function RankingCache.new()
  return setmetatable({ newer = {}, older = {}, bytes = 0 }, RankingCache)
end

-- Returns the key for this player, and the key for anyone.
local function keys(asked)
  local anyone = json.encode({
    asked.count or 0,
    asked.pool or "",
    asked.candidates or {},
    asked.location or "",
  })
  if anyone then return anyone .. asked.player_id, anyone end
end

function RankingCache:put(asked, items)
  local own, anyone = keys(asked)
  local text = json.encode(items)
  if not text then return end
  if self.bytes > HALF_BYTES then
    self.newer, self.older, self.bytes = {}, self.newer, 0
  end
  self.bytes = self.bytes + #own + #anyone + #text - #(self.newer[own] or "")
  self.newer[own], self.newer[anyone] = text, text
end

-- Returns the items of this player's last like ranking, or failing that of anyone's, or nil.
function RankingCache:find(asked)
  local own, anyone = keys(asked)
  local text = self.newer[own] or self.older[own] or self.newer[anyone] or self.older[anyone]
  return text and json.decode(text)
end

return RankingCache
