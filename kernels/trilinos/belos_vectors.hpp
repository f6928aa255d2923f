/// Our vectors and operators behind the interfaces for which Belos has traits.
#pragma once

#include <BelosMultiVec.hpp>
#include <BelosOperator.hpp>
#include <cmath>
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "kernels/trilinos/belos_krylov.hpp"

namespace eddyline {

/// Columns that each are a vector of a `KrylovSpace`. A view shares its columns with the original.
class BelosVectors final : public Belos::MultiVec<Real> {
 public:
  using Base = Belos::MultiVec<Real>;
  using Dense = Teuchos::SerialDenseMatrix<int, Real>;
  using Columns = std::vector<std::shared_ptr<Real>>;

  BelosVectors(KrylovSpace& space, Columns columns) : space_(space), columns_(std::move(columns)) {}

  /// One column that the caller owns.
  static Teuchos::RCP<Base> around(KrylovSpace& space, const Real* vector) {
    return Teuchos::rcp(new BelosVectors(space, {std::shared_ptr<Real>(const_cast<Real*>(vector), [](Real*) {})}));
  }

  static Real* column(const Base& vectors, int j) {
    return static_cast<const BelosVectors&>(vectors).columns_[j].get();
  }

  Base* Clone(const int count) const override {
    Columns columns;
    for (int j = 0; j < count; ++j) {
      columns.emplace_back(space_.borrow_vector(), [&space = space_](Real* vector) { space.return_vector(vector); });
    }
    return new BelosVectors(space_, std::move(columns));
  }
  Base* CloneCopy() const override {
    Base* copy = Clone(GetNumberVecs());
    copy->MvAddMv(1, *this, 0, *this);
    return copy;
  }
  Base* CloneCopy(const std::vector<int>& index) const override {
    return BelosVectors(space_, pick(index)).CloneCopy();
  }
  Base* CloneViewNonConst(const std::vector<int>& index) override { return new BelosVectors(space_, pick(index)); }
  const Base* CloneView(const std::vector<int>& index) const override { return new BelosVectors(space_, pick(index)); }

  ptrdiff_t GetGlobalLength() const override { return space_.length(); }
  int GetNumberVecs() const override { return static_cast<int>(columns_.size()); }

  /// this = alpha A B + beta this
  void MvTimesMatAddMv(const Real alpha, const Base& A, const Dense& B, const Real beta) override {
    for (int j = 0; j < GetNumberVecs(); ++j) {
      for (int k = 0; k < A.GetNumberVecs(); ++k) {
        space_.combine(alpha * B(k, j), column(A, k), k == 0 ? beta : 1, own(j), own(j));
      }
    }
  }
  void MvAddMv(const Real alpha, const Base& A, const Real beta, const Base& B) override {
    for (int j = 0; j < GetNumberVecs(); ++j) space_.combine(alpha, column(A, j), beta, column(B, j), own(j));
  }
  void MvScale(const Real alpha) override { MvAddMv(alpha, *this, 0, *this); }
  void MvScale(const std::vector<Real>& alpha) override {
    for (int j = 0; j < GetNumberVecs(); ++j) space_.combine(alpha[j], own(j), 0, nullptr, own(j));
  }
  /// B = alpha A^T this
  void MvTransMv(const Real alpha, const Base& A, Dense& B) const override {
    for (int j = 0; j < GetNumberVecs(); ++j) {
      for (int k = 0; k < A.GetNumberVecs(); ++k) B(k, j) = alpha * space_.dot(column(A, k), own(j));
    }
  }
  void MvDot(const Base& A, std::vector<Real>& dots) const override {
    for (int j = 0; j < GetNumberVecs(); ++j) dots[j] = space_.dot(column(A, j), own(j));
  }
  void MvNorm(std::vector<Real>& norms, Belos::NormType type) const override {
    if (type != Belos::TwoNorm) throw std::logic_error("Belos asked for a norm other than the 2-norm");
    for (int j = 0; j < GetNumberVecs(); ++j) norms[j] = std::sqrt(space_.dot(own(j), own(j)));
  }
  void SetBlock(const Base& A, const std::vector<int>& index) override {
    BelosVectors(space_, pick(index)).MvAddMv(1, A, 0, A);
  }
  void MvInit(const Real value) override {
    if (value != 0) throw std::logic_error("Belos asked to fill a vector with something other than zero");
    MvScale(0);
  }
  /// Belos asks for this only to replace a Krylov vector that has vanished.
  void MvRandom() override { throw Belos::BelosError("the Krylov space is exhausted"); }
  void MvPrint(std::ostream& out) const override { out << GetNumberVecs() << " vectors on a device\n"; }

 private:
  Real* own(int j) const { return columns_[j].get(); }

  Columns pick(const std::vector<int>& index) const {
    Columns picked;
    picked.reserve(index.size());
    for (const int j : index) picked.push_back(columns_[j]);
    return picked;
  }

  KrylovSpace& space_;
  Columns columns_;
};

class BelosOperator final : public Belos::Operator<Real> {
 public:
  explicit BelosOperator(std::function<void(Real* x, Real* y)> apply) : apply_(std::move(apply)) {}

  void Apply(const BelosVectors::Base& x, BelosVectors::Base& y, Belos::ETrans /*symmetric*/) const override {
    for (int j = 0; j < x.GetNumberVecs(); ++j) apply_(BelosVectors::column(x, j), BelosVectors::column(y, j));
  }

 private:
  std::function<void(Real* x, Real* y)> apply_;
};

}  // namespace eddyline
