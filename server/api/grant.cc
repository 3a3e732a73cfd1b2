#include "server/api/grant.h"

#include <protozero/pbf_reader.hpp>

namespace playvane {
namespace {

using ::google::protobuf::FieldDescriptor;

const FieldDescriptor* SingleField(const google::protobuf::Descriptor& message, const char* name,
                                   FieldDescriptor::Type type) {
  const FieldDescriptor* field = message.FindFieldByName(name);
  const bool fits = field != nullptr && field->type() == type && !field->is_repeated();
  return fits ? field : nullptr;
}

}  // namespace

GameField::GameField(const google::protobuf::Descriptor& request) {
  if (const auto* game = SingleField(request, "game", FieldDescriptor::TYPE_STRING)) {
    number_ = game->number();
  } else if (const auto* whole = SingleField(request, "game", FieldDescriptor::TYPE_MESSAGE)) {
    if (const auto* id = SingleField(*whole->message_type(), "id", FieldDescriptor::TYPE_STRING)) {
      number_ = whole->number();
      id_number_ = id->number();
    }
  }
}

absl::Status GameField::Check(const Grant& grant, absl::string_view request) const {
  constexpr auto kBytes = protozero::pbf_wire_type::length_delimited;
  protozero::data_view game;
  try {
    // Protobuf's rule: the last value wins, and repeats of a message merge.
    for (protozero::pbf_reader outer(request.data(), request.size());
         outer.next(number_, kBytes);) {
      if (id_number_ == 0) {
        game = outer.get_view();
        continue;
      }
      for (protozero::pbf_reader inner = outer.get_message(); inner.next(id_number_, kBytes);) {
        game = inner.get_view();
      }
    }
  } catch (const protozero::exception&) {
    return absl::InvalidArgumentError("the request is not a valid Protobuf message");
  }
  if (grant.Reaches({game.data(), game.size()})) return absl::OkStatus();
  return absl::PermissionDeniedError("the request does not name one of this API key's games");
}

}  // namespace playvane
