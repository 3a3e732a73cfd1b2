#include "server/api/play_envelope.h"

#include "google/protobuf/unknown_field_set.h"

namespace playvane {

PlayEnvelope PlayEnvelope::Open(const std::string& bytes) {
  using ::google::protobuf::UnknownField;
  PlayEnvelope envelope;
  google::protobuf::UnknownFieldSet fields;
  if (!fields.ParseFromString(bytes)) return envelope;
  for (int i = 0; i < fields.field_count(); ++i) {
    const UnknownField& field = fields.field(i);
    const int number = field.number();
    if (number == v1::PlayRequest::kRequestIdFieldNumber &&
        field.type() == UnknownField::TYPE_VARINT) {
      envelope.request_id = field.varint();
    } else if ((number == v1::PlayRequest::kIngest || number == v1::PlayRequest::kDecide ||
                number == v1::PlayRequest::kRank) &&
               field.type() == UnknownField::TYPE_LENGTH_DELIMITED) {
      // Protobuf's rule: the last member of a oneof wins, and repeats of one member merge.
      if (number != envelope.kind) envelope.request.clear();
      envelope.kind = static_cast<v1::PlayRequest::RequestCase>(number);
      envelope.request += field.length_delimited();
    }
  }
  return envelope;
}

}  // namespace playvane
