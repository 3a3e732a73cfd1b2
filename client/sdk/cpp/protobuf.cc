#include "client/sdk/cpp/protobuf.h"

#include <cstring>

#include "client/sdk/cpp/text.h"

namespace playvane::sdk {

void ProtoWriter::Field(uint32_t field, double value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  if (bits == 0) return;
  Key(field, WireType::kFixed64);
  for (int shift = 0; shift < 64; shift += 8) out_.push_back(static_cast<char>(bits >> shift));
}

void ProtoWriter::Close(size_t start) {
  const size_t size = out_.size() - start;
  // Open left one byte for the size, which is enough for most events.
  if (size < 0x80) {
    out_[start - 1] = static_cast<char>(size);
    return;
  }
  std::string varint;
  ProtoWriter(varint).Varint(size);
  out_.replace(start - 1, 1, varint);
}

bool ProtoReader::Next() {
  if (!ok_ || rest_.empty()) return false;
  const uint64_t key = TakeVarint();
  field_ = static_cast<uint32_t>(key >> 3);
  type_ = static_cast<WireType>(key & 7);
  if (field_ == 0 || key > UINT32_MAX) ok_ = false;
  if (type_ == WireType::kVarint) {
    number_ = TakeVarint();
  } else if (type_ == WireType::kBytes) {
    bytes_ = Take(TakeVarint());
  } else if (type_ == WireType::kFixed64 || type_ == WireType::kFixed32) {
    const std::string_view bytes = Take(type_ == WireType::kFixed64 ? 8 : 4);
    number_ = 0;
    for (size_t i = bytes.size(); i-- > 0;) number_ = number_ << 8 | static_cast<uint8_t>(bytes[i]);
  } else {
    ok_ = false;
  }
  return ok_;
}

std::string_view ProtoReader::Bytes() {
  if (type_ == WireType::kBytes) return bytes_;
  ok_ = false;
  return {};
}

void ProtoReader::Field(uint32_t field, double& value) {
  if (!At(field)) return;
  const uint64_t bits = Number(WireType::kFixed64);
  std::memcpy(&value, &bits, sizeof(value));
}

uint64_t ProtoReader::Number(WireType type) {
  if (type_ == type) return number_;
  ok_ = false;
  return 0;
}

std::string_view ProtoReader::Text() {
  if (const std::string_view text = Bytes(); IsUtf8(text)) return text;
  ok_ = false;
  return {};
}

uint64_t ProtoReader::TakeVarint() {
  uint64_t number = 0;
  for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    number |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
  ok_ = false;
  return 0;
}

std::string_view ProtoReader::Take(uint64_t size) {
  if (size > rest_.size()) {
    ok_ = false;
    return {};
  }
  const std::string_view bytes = rest_.substr(0, static_cast<size_t>(size));
  rest_.remove_prefix(bytes.size());
  return bytes;
}

}  // namespace playvane::sdk
