-- Gives a player an item. What does not fit falls at their feet.
return function(player, item)
  local rest = player:get_inventory():add_item("main", item)
  if not rest:is_empty() then core.add_item(player:get_pos(), rest) end
end
