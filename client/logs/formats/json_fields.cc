#include "client/logs/formats/json_fields.h"

#include <simdjson.h>

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/text/cell_values.h"

namespace playvane {
namespace {

namespace ondemand = simdjson::ondemand;

// Objects below this depth are entered only on a chosen path.
constexpr size_t kJsonDepthSearched = 3;
// Bounds the memory that keys which are really data can take.
constexpr size_t kJsonKeysRemembered = 100'000;

}  // namespace

class JsonFields::Walker {
 public:
  Walker(LogColumns& columns, std::string holder)
      : columns_(columns),
        only_chosen_(!holder.empty()),
        root_{.path = std::move(holder), .opens = true} {}

  bool Read(std::string_view text, LogRow& row) {
    padded_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
    ondemand::document document;
    ondemand::value value;
    const bool is_row = !only_chosen_;
    if (is_row) columns_.StartRow();
    const std::string_view start = TrimCell(text);
    return (start.starts_with('{') || (!is_row && start.starts_with('['))) &&
           Ok(parser_.iterate(padded_.data(), text.size(), padded_.size()).get(document)) &&
           Ok(document.get_value().get(value)) && ReadValue(value, root_, row) &&
           document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  }

 private:
  struct Field {
    std::string path;
    size_t depth = 0;
    std::optional<size_t> column;
    // Whether it lies on a path that is wanted, which the user or the vendor may have given.
    bool opens = false;
    absl::flat_hash_map<std::string, std::unique_ptr<Field>> children;
    // Reads a string that holds JSON.
    std::unique_ptr<Walker> inner;
  };

  static bool Ok(simdjson::error_code error) { return error == simdjson::SUCCESS; }

  // Null for a key that is of no use and that there is no room to remember.
  Field* Child(Field& parent, absl::string_view key) {
    const auto known = parent.children.find(key);
    if (known != parent.children.end()) return known->second.get();
    auto field = std::make_unique<Field>();
    field->path = absl::StrCat(parent.path, parent.path.empty() ? "" : ".", key);
    field->depth = parent.depth + 1;
    field->column = columns_.Add(field->path, only_chosen_);
    field->opens = !key.empty() && field->column && columns_.Opens(*field->column);
    if (++keys_ > kJsonKeysRemembered && !field->column) return nullptr;
    return parent.children.emplace(key, std::move(field)).first->second.get();
  }

  bool ReadObject(ondemand::object& object, Field& parent, LogRow& row) {
    for (auto member : object) {
      std::string_view key;
      ondemand::value value;
      if (!Ok(member.unescaped_key().get(key)) || !Ok(member.value().get(value))) return false;
      Field* field = Child(parent, {key.data(), key.size()});
      if (field != nullptr && !ReadValue(value, *field, row)) return false;
    }
    return true;
  }

  bool ReadValue(ondemand::value& value, Field& field, LogRow& row) {
    ondemand::json_type type{};
    if (!Ok(value.type().get(type))) return false;
    if (type == ondemand::json_type::object) {
      if (field.depth >= kJsonDepthSearched && !LeadsOn(field)) return true;
      ondemand::object object;
      return Ok(value.get_object().get(object)) && ReadObject(object, field, row);
    }
    if (type == ondemand::json_type::array &&
        !(field.column && columns_.TakesList(*field.column))) {
      return (field.depth >= kJsonDepthSearched && !LeadsOn(field)) || ReadList(value, field, row);
    }
    const bool is_wanted = field.column && columns_.Wants(*field.column);
    if (type == ondemand::json_type::null || (!is_wanted && !field.opens)) return true;

    std::string_view text;
    if (type == ondemand::json_type::string) {
      if (!Ok(value.get_string().get(text))) return false;
      if (LeadsOn(field) && (text.starts_with('{') || text.starts_with("[{"))) {
        if (!field.inner) {
          field.inner = std::make_unique<Walker>(columns_, field.path);
          field.inner->root_.depth = field.depth;
        }
        return field.inner->Read(text, row) || !columns_.StartsChosenPath(field.path);
      }
    } else if (type == ondemand::json_type::array) {
      if (!Ok(simdjson::to_json_string(value).get(text))) return false;
    } else {
      text = value.raw_json_token();
    }
    text = TrimCell(text);
    if (field.column && !text.empty()) columns_.Put(*field.column, text, row);
    return true;
  }

  // An item such as {"key": "level", "value": 3} is a field of the list. On a wanted path, any
  // other object gives the list its own fields.
  bool ReadList(ondemand::value& value, Field& list, LogRow& row) {
    ondemand::array items;
    if (!Ok(value.get_array().get(items))) return false;
    for (auto item : items) {
      ondemand::object object;
      const simdjson::error_code error = item.get_object().get(object);
      if (error == simdjson::INCORRECT_TYPE) continue;
      if (!Ok(error) || !ReadItem(object, list, row)) return false;
    }
    return true;
  }

  bool ReadItem(ondemand::object& object, Field& list, LogRow& row) {
    std::optional<std::string_view> name;
    for (auto member : object) {
      // Unescaping a string in both passes could overrun the parser's buffer.
      ondemand::raw_json_string key;
      std::string_view text;
      if (!Ok(member.key().get(key))) return false;
      const bool names = key == "key" || key == "Key" || key == "name" || key == "Name";
      if (names && !name && Ok(member.value().get_string().get(text))) name = text;
    }
    // The name may come after the value.
    if (!Ok(object.reset().error())) return false;
    if (!name) return !LeadsOn(list) || ReadObject(object, list, row);
    Field* field = Child(list, {name->data(), name->size()});
    return field == nullptr || ReadItemValue(object, *field, row, /*depth=*/0);
  }

  // The value may be under a key that gives its type, as in {"value": {"int_value": 3}}.
  bool ReadItemValue(ondemand::object& object, Field& field, LogRow& row, int depth) {
    for (auto member : object) {
      std::string_view key;
      ondemand::value value;
      if (!Ok(member.unescaped_key().get(key)) || !Ok(member.value().get(value))) return false;
      if (!key.ends_with("value") && !key.ends_with("Value")) continue;
      ondemand::object typed;
      const bool is_typed = depth == 0 && Ok(value.get_object().get(typed));
      if (!(is_typed ? ReadItemValue(typed, field, row, 1) : ReadValue(value, field, row))) {
        return false;
      }
    }
    return true;
  }

  // Keys of nothing but punctuation fold away, so without a bound a path could be endless.
  static bool LeadsOn(const Field& field) {
    constexpr size_t kDeepestPath = 32;
    return field.opens && field.depth < kDeepestPath;
  }

  LogColumns& columns_;
  const bool only_chosen_;
  Field root_;
  size_t keys_ = 0;
  ondemand::parser parser_;
  std::string padded_;
};

JsonFields::JsonFields(LogColumns& columns, std::string holder)
    : walker_(std::make_unique<Walker>(columns, std::move(holder))) {}

JsonFields::~JsonFields() = default;

bool JsonFields::Read(std::string_view text, LogRow& row) { return walker_->Read(text, row); }

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace playvane
