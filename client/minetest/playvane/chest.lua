-- The wayfarer's chest. It shows each player three gifts, ranked for them, of which they take one.
local visits, give, definition_path = ...

local FORM = "playvane:chest"
local SLOTS = 3
local RESTOCK_SECONDS = 60 * (tonumber(core.settings:get("playvane.restock_minutes")) or 10)

-- Content's `data` is a type of action and an item, as in "farm farming:seed_wheat 8". Returns nil
-- if this world has no such item.
local function read_gift(content)
  local action_type, name, count = (content.data or ""):match("^(%S+) (%S+) ?(%d*)$")
  local stack = name and ItemStack(name .. " " .. count)
  if not stack or stack:is_empty() or not stack:is_known() then return nil end
  return { id = content.id, type = action_type, stack = stack }
end

local function read_gifts(contents)
  local gifts = {}
  for _, content in ipairs(contents) do
    if #gifts < SLOTS then gifts[#gifts + 1] = read_gift(content) end
  end
  return gifts
end

local file = assert(io.open(definition_path))
local own_content = core.parse_json(file:read("*a")).content
file:close()

-- What each player's chest holds until they take one: `{gifts, token}`.
local offers = {}

local function show(player, offer)
  local visit = visits.of(player)
  if visit then
    -- The choice is among the gifts alone, so the scene has no `available`.
    local scene = { location = "chest", rank_token = offer.token, content = {} }
    for i, gift in ipairs(offer.gifts) do
      scene.content[i] = gift.id
    end
    visit:interrupt_with(scene)
  end

  local form = { "formspec_version[4]size[6.5,3.4]label[0.5,0.6;Take one gift for the road.]" }
  for i, gift in ipairs(offer.gifts) do
    local item = core.formspec_escape(gift.stack:to_string())
    form[i + 1] = ("item_image_button[%d.5,1.3;1.5,1.5;%s;gift%d;]"):format(2 * i - 2, item, i)
  end
  core.show_formspec(player:get_player_name(), FORM, table.concat(form))
end

local function stock(player, ranking)
  local name, gifts = player:get_player_name(), read_gifts(ranking.items)
  if #gifts == 0 then
    table.shuffle(own_content)
    gifts = read_gifts(own_content)
  end
  offers[name] = { gifts = gifts, token = ranking.token }
  show(player, offers[name])
end

local function open(player)
  local name, visit = player:get_player_name(), visits.of(player)
  local wait = player:get_meta():get_int("playvane:restock_at") - core.get_gametime()
  if wait > 0 then
    local message = "The chest is empty. It will be restocked in %d min."
    return core.chat_send_player(name, message:format(math.ceil(wait / 60)))
  end
  if offers[name] then return show(player, offers[name]) end
  if not visit then return stock(player, { items = {} }) end
  if visit.ranking then return end

  visit.ranking = true
  visit.session:rank({ location = "chest", pool = "chest", count = SLOTS }, function(ranking)
    visit.ranking = false
    if not visit.ended then stock(player, ranking) end
  end)
end

core.register_on_player_receive_fields(function(player, form, fields)
  local name, visit = player:get_player_name(), visits.of(player)
  local offer = form == FORM and offers[name]
  if not offer then return false end
  -- A neutral action is how Playvane hears that none of them appealed.
  local action = { type = "move" }
  for i, gift in ipairs(offer.gifts) do
    if fields["gift" .. i] then
      offers[name] = nil
      player:get_meta():set_int("playvane:restock_at", core.get_gametime() + RESTOCK_SECONDS)
      give(player, gift.stack)
      core.close_formspec(name, FORM)
      action = { type = gift.type, content = gift.id }
      break
    end
  end
  if visit then visit:end_scene_with(action) end
  return true
end)

core.register_on_leaveplayer(function(player)
  offers[player:get_player_name()] = nil
end)

local function tile(side)
  return "default_chest_" .. side .. ".png^[colorize:#2a9d8f:90"
end

core.register_node("playvane:chest", {
  description = "Wayfarer's Chest",
  tiles = { tile("top"), tile("top"), tile("side"), tile("side"), tile("side"), tile("front") },
  paramtype2 = "facedir",
  is_ground_content = false,
  groups = { choppy = 2, oddly_breakable_by_hand = 2 },
  sounds = default.node_sound_wood_defaults(),
  on_construct = function(pos)
    core.get_meta(pos):set_string("infotext", "Wayfarer's Chest")
  end,
  on_rightclick = function(_, _, player, stack)
    if type(player) == "userdata" and player:is_player() then open(player) end
    return stack
  end,
})

core.register_craft({
  type = "shapeless",
  output = "playvane:chest",
  recipe = { "default:chest", "default:torch" },
})

-- Not only to new players, so that a world with a past gets chests too.
core.register_on_joinplayer(function(player)
  local meta = player:get_meta()
  if meta:contains("playvane:restock_at") then return end
  meta:set_int("playvane:restock_at", -1)
  give(player, "playvane:chest")
end)
