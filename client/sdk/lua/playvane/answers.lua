-- Turns the server's results into the answers that a game gets.
local answers = {}

-- The keys in these are the game's own names.
local MAPS = { preferences = true, uncertainty = true, chances = true }

-- Returns a deep copy with Lua's spelling of names: `would_place` for `wouldPlace`.
local function convert(value, is_map)
  if type(value) ~= "table" then return value end
  local copy = {}
  for key, item in pairs(value) do
    if type(key) == "string" and not is_map then key = key:gsub("%u", "_%0"):lower() end
    copy[key] = convert(item, MAPS[key])
  end
  return copy
end
answers.convert = convert

-- Returns the tables in what should be a list of them.
local function tables_in(list)
  local tables = {}
  for _, item in ipairs(type(list) == "table" and list or {}) do
    if type(item) == "table" then table.insert(tables, item) end
  end
  return tables
end

local function contains(list, wanted)
  for _, item in ipairs(list) do
    if item == wanted then return true end
  end
  return false
end

-- `asked` is the question, with its `player_id`.
function answers.decision(decision, asked)
  decision.place = tables_in(decision.place)
  local failed = {}

  -- Says that a distraction could not be spawned.
  function decision.mark_failed(_, id)
    failed[id] = true
  end

  -- Returns the scene to track: the asker's, or that of another member of the party.
  function decision.scene(_, player_id)
    player_id = player_id or asked.player_id
    local is_asker = player_id == asked.player_id
    local scene = {
      location = asked.location,
      available = asked.available,
      content = asked.content,
      rank_token = asked.rank_token,
      decision_token = is_asker and decision.token or nil,
      decision_timed_out = decision.error ~= nil,
      placed = {},
      placed_for_others = {},
      failed = {},
    }
    for _, member in ipairs(tables_in(decision.members)) do
      if member.player_id == player_id then scene.decision_token = member.token end
    end
    for _, distraction in ipairs(decision.place) do
      local meant_for = distraction.meant_for or {}
      if contains(meant_for, player_id) or (#meant_for == 0 and is_asker) then
        table.insert(failed[distraction.id] and scene.failed or scene.placed, distraction.id)
      elseif not failed[distraction.id] then
        table.insert(scene.placed_for_others, distraction.id)
      end
    end
    return scene
  end
  return decision
end

function answers.ranking(ranking, asked)
  ranking.items = tables_in(ranking.items)

  -- Returns the scene that shows `items`, to track or to pass to `decide`.
  function ranking.scene()
    local content = {}
    for i, item in ipairs(ranking.items) do
      content[i] = item.id
    end
    return {
      location = asked.location,
      available = asked.available,
      content = content,
      rank_token = ranking.token,
    }
  end
  return ranking
end

function answers.player(model)
  model.preferences = model.preferences or {}
  model.action_count = tonumber(model.action_count) or 0
  if model.favorite == "" then model.favorite = nil end
  return model
end

return answers
