(* Fliess's theorem and its neighbours, over any field and any finite alphabet.

   Part 1 defines automata and Hankel blocks, and Part 2 states the theorems. A reader need trust
   only those: Coq checks Part 3, which proves each statement X as X_holds.

   In MathComp, 'I_n is {0, ..., n - 1}, 'M[R]_(m, n) the m x n matrices, *m their product,
   1%:M the identity, and ++ the concatenation of words. A matrix is row_free if its rows are
   independent. Coq writes "x.1" and "x.2" for the halves of a pair. *)

From mathcomp Require Import all_ssreflect all_algebra.
Set Implicit Arguments.
Unset Strict Implicit.
Import GRing.Theory.
Local Open Scope ring_scope.

(** * Part 1. Definitions *)

Section Automata.
Variable letter : finType.
Notation word := (seq letter).

(* An automaton has m inputs, n states and d outputs, and its values are m x d matrices.
   The usual automaton has m = 1, and a scalar one has d = 1 too. *)
Record wfa (R : comRingType) (m n d : nat) :=
  WFA { initial : 'M[R]_(m, n); arcs : letter -> 'M[R]_n; final : 'M[R]_(n, d) }.

Section OverARing.
Variables (R : comRingType) (m n d : nat) (A : wfa R m n d).

Fixpoint along (w : word) : 'M_n := if w is a :: rest then arcs A a *m along rest else 1%:M.
Definition features w := initial A *m along w.
Definition value w := features w *m final A.
Definition computes (f : word -> 'M_(m, d)) := forall w, value w = f w.

Definition transposed := WFA (final A)^T (fun a => (arcs A a)^T) (initial A)^T.
Definition mapped (S : comRingType) (h : R -> S) :=
  WFA (map_mx h (initial A)) (fun a => map_mx h (arcs A a)) (map_mx h (final A)).

(* Row i holds the features of the word (u i).1, from the input (u i).2. *)
Definition reached p (u : 'I_p -> word * 'I_m) := \matrix_(i, k) features (u i).1 (u i).2 k.
End OverARing.

Variable F : fieldType.

(* The rank of f is the least number of states that compute it. *)
Definition has_rank m d (f : word -> 'M[F]_(m, d)) r :=
  (exists A : wfa F m r d, computes A f) /\
  forall n (A : wfa F m n d), computes A f -> (r <= n)%N.

(* A row of a Hankel block is a prefix with an input, and a column a suffix with an output.
   So the slices of the outputs stand side by side. A shifted block has w in the middle. *)
Definition shifted (R : comRingType) m d (f : word -> 'M[R]_(m, d)) w
    p q (u : 'I_p -> word * 'I_m) (v : 'I_q -> word * 'I_d) :=
  \matrix_(i, j) f ((u i).1 ++ w ++ (v j).1) (u i).2 (v j).2.
Notation hankel f u v := (shifted f [::] u v).
Definition empty_words k : 'I_k -> word * 'I_k := fun i => ([::], i).

(* A block is complete if no block has a larger rank. *)
Definition complete m d (f : word -> 'M[F]_(m, d)) p q (u : 'I_p -> _) (v : 'I_q -> _) :=
  forall p' q' (u' : 'I_p' -> _) (v' : 'I_q' -> _),
    (\rank (hankel f u' v') <= \rank (hankel f u v))%N.
Definition has_hankel_rank m d (f : word -> 'M[F]_(m, d)) r :=
  exists p q (u : 'I_p -> _) (v : 'I_q -> _), complete f u v /\ \rank (hankel f u v) = r.

(* Two functions as one, and two automata side by side. *)
Definition joint m d e (f : word -> 'M[F]_(m, d)) (g : word -> 'M[F]_(m, e)) w :=
  row_mx (f w) (g w).
Definition direct_sum m n k d e (A : wfa F m n d) (B : wfa F m k e) :=
  WFA (row_mx (initial A) (initial B)) (fun a => block_mx (arcs A a) 0 0 (arcs B a))
      (block_mx (final A) 0 0 (final B)).

(* n words reach independent vectors. *)
Definition reachable m n d (A : wfa F m n d) := exists u : 'I_n -> _, row_free (reached A u).

(* What exactwfa/verifier.py checks. K is the rationals, or the integers modulo any number. *)
Section Certificates.
Variable K : comUnitRingType.

(* What check_step requires of each step of a certificate. *)
Definition forward_step m n k d (A : wfa K m n d) (B : wfa K m k d) (M : 'M_(k, n)) :=
  [/\ initial A = initial B *m M, forall a, M *m arcs A a = arcs B a *m M
    & M *m final A = final B].
Inductive steps m d n (A : wfa K m n d) : forall k, wfa K m k d -> Prop :=
| NoStep : steps A A
| Forward k l (B : wfa K m k d) (C : wfa K m l d) M :
    steps A B -> forward_step B C M -> steps A C
| Backward k l (B : wfa K m k d) (C : wfa K m l d) M :
    steps A B -> forward_step (transposed B) (transposed C) M -> steps A C.

(* What check_independent requires of n words. If the weights have a modulus, the vectors of the
   words form an invertible matrix. If K is a field, the verifier picks a number p and works modulo
   p. Then R is the ring of the fractions whose denominators are invertible modulo p, and S the
   integers modulo p. The initial weights and the arcs must lie in R; the final weights need not. *)
Inductive independent m n d (A : wfa K m n d) : Prop :=
| Invertible (u : 'I_n -> _) : reached A u \in unitmx -> independent A
| InAQuotient (R S : comRingType) (embed : {rmorphism R -> K}) (reduce : {rmorphism R -> S})
      (B : wfa R m n d) (u : 'I_n -> _) :
    (forall x : K, x != 0 -> x \is a GRing.unit) -> injective embed ->
    initial A = map_mx embed (initial B) -> (forall a, arcs A a = map_mx embed (arcs B a)) ->
    \det (reached (mapped B reduce) u) != 0 -> independent A.
End Certificates.

(** * Part 2. Statements *)

(* Every Hankel block of an automaton with n states has rank at most n. *)
Definition block_bound := forall m n d (A : wfa F m n d) f p q (u : 'I_p -> _) (v : 'I_q -> _),
  computes A f -> (\rank (hankel f u v) <= n)%N.

(* If r is the largest rank of a block of f, then an automaton with r states computes f. *)
Definition realization := forall m d (f : word -> 'M_(m, d)) r,
  has_hankel_rank f r -> exists A : wfa F m r d, computes A f.

(* Fliess's theorem, for any number of outputs. *)
Definition fliess := forall m d (f : word -> 'M_(m, d)) r, has_rank f r <-> has_hankel_rank f r.

(* Any rank factorization P S of a complete block gives a minimal automaton. The block has the empty
   word on both sides, in the rows "top" and the columns "first". The two ends of the automaton are
   those rows of P and those columns of S. P' is any left inverse of P, and S' any right inverse
   of S, such as their pseudo-inverses. *)
Definition spectral_formula := forall m d (f : word -> 'M_(m, d)) p q r u v
    (P : 'M_(p, r)) (S : 'M_(r, q)) P' S' (top : 'I_m -> 'I_p) (first : 'I_d -> 'I_q),
  complete f u v -> hankel f u v = P *m S -> P' *m P = 1%:M -> S *m S' = 1%:M ->
  (forall i, u (top i) = ([::], i)) -> (forall j, v (first j) = ([::], j)) ->
  let A := WFA (rowsub top P) (fun a => P' *m shifted f [:: a] u v *m S') (colsub first S) in
  computes A f /\ has_rank f r.

(* A complete block that lacks the empty word serves too, with other ends. *)
Definition spectral_formula_any_block := forall m d (f : word -> 'M_(m, d)) p q r u v
    (P : 'M_(p, r)) (S : 'M_(r, q)) P' S',
  complete f u v -> hankel f u v = P *m S -> P' *m P = 1%:M -> S *m S' = 1%:M ->
  let A := WFA (hankel f (@empty_words m) v *m S') (fun a => P' *m shifted f [:: a] u v *m S')
               (P' *m hankel f u (@empty_words d)) in
  computes A f /\ has_rank f r.

(* The features of a word follow from those of the word without its last letter. *)
Definition features_compose := forall m n d (A : wfa F m n d) w a,
  features A (rcons w a) = features A w *m arcs A a.

(* An automaton is minimal if and only if both it and its transpose reach all dimensions. *)
Definition minimality := forall m n d (A : wfa F m n d),
  has_rank (value A) n <-> reachable A /\ reachable (transposed A).

(* The features of a direct sum are those of its two parts, and it computes both functions. *)
Definition joint_features := forall m n k d e (A : wfa F m n d) (B : wfa F m k e),
  (forall w, features (direct_sum A B) w = row_mx (features A w) (features B w)) /\
  computes (direct_sum A B) (joint (value A) (value B)).

(* The joint rank lies between the larger rank and the sum. Each function has any number of
   outputs, so this extends to any number of functions, by adding one at a time. *)
Definition joint_rank := forall m d e (f : word -> 'M_(m, d)) (g : word -> 'M_(m, e)) r s,
  has_rank f r -> has_rank g s -> exists2 t, has_rank (joint f g) t & (maxn r s <= t <= r + s)%N.

(* What the verifier checks implies what it prints: the same function, and no fewer states. *)
Definition verifier_sound := forall (K : comUnitRingType) m n r d
    (A : wfa K m n d) (B : wfa K m r d),
  steps A B -> independent B -> independent (transposed B) ->
  computes B (value A) /\ forall k (C : wfa K m k d), computes C (value A) -> (r <= k)%N.

(** * Part 3. Proofs *)

Section Words.
Variables (R : comRingType) (m n d : nat) (A : wfa R m n d).

Lemma along_cat x y : along A (x ++ y) = along A x *m along A y.
Proof. by elim: x => [|a x IH] /=; rewrite ?mul1mx // IH mulmxA. Qed.

Lemma features_rcons w a : features A (rcons w a) = features A w *m arcs A a.
Proof. by rewrite /features -cats1 along_cat /= mulmx1 mulmxA. Qed.

Lemma row_reached p (u : 'I_p -> _) i : row i (reached A u) = row (u i).2 (features A (u i).1).
Proof. by apply/rowP => k; rewrite [LHS]mxE [LHS]mxE [RHS]mxE. Qed.

Lemma reached_mapped (S : comRingType) (h : {rmorphism R -> S}) p (u : 'I_p -> _) :
  reached (mapped A h) u = map_mx h (reached A u).
Proof.
have E w : features (mapped A h) w = map_mx h (features A w).
  rewrite /features map_mxM; congr (_ *m _).
  by elim: w => [|a w IH] /=; rewrite ?map_mx1 // map_mxM IH.
by apply/matrixP => i k; rewrite [LHS]mxE E !mxE.
Qed.
End Words.

Theorem features_compose_holds : features_compose.
Proof. exact: features_rcons. Qed.

Lemma along_transposed (R : comRingType) m n d (A : wfa R m n d) w :
  along (transposed A) (rev w) = (along A w)^T.
Proof.
elim: w => [|a w IH] /=; first by rewrite trmx1.
by rewrite rev_cons -cats1 along_cat IH /= mulmx1 trmx_mul.
Qed.

Lemma value_transposed (R : comRingType) m n d (A : wfa R m n d) w :
  value (transposed A) (rev w) = (value A w)^T.
Proof. by rewrite /value /features along_transposed !trmx_mul mulmxA. Qed.

(** ** A block factors through the states *)

Definition mirrored p k (v : 'I_p -> word * 'I_k) j := (rev (v j).1, (v j).2).

Lemma mirrored_twice (R : comRingType) m n d (A : wfa R m n d) p (v : 'I_p -> _) :
  reached A (mirrored (mirrored v)) = reached A v.
Proof. by apply/matrixP => i k; rewrite [LHS]mxE [RHS]mxE /= revK. Qed.

Lemma hankel_factors (R : comRingType) m n d (A : wfa R m n d)
    f p q (u : 'I_p -> _) (v : 'I_q -> _) :
  computes A f -> hankel f u v = reached A u *m (reached (transposed A) (mirrored v))^T.
Proof.
move=> Af; apply/matrixP => i j; rewrite [LHS]mxE -Af /value /features along_cat /=.
rewrite mulmxA -mulmxA [LHS]mxE [RHS]mxE; apply: eq_bigr => k _.
rewrite [reached _ _ _ _]mxE [_^T _ _]mxE [reached _ _ _ _]mxE /=; congr (_ * _).
by rewrite /features along_transposed -trmx_mul [RHS]mxE.
Qed.

Theorem block_bound_holds : block_bound.
Proof. by move=> m n d A f p q u v /hankel_factors ->; apply: mulmx_max_rank. Qed.

(** ** A complete block determines all others *)

Lemma rank_left_block p q r (H : 'M[F]_(p, q)) (B : 'M_(p, r)) : (\rank H <= \rank (row_mx H B))%N.
Proof.
by have := mxrankM_maxl (row_mx H B) (col_mx 1%:M 0); rewrite mul_row_col mulmx1 mulmx0 addr0.
Qed.

Lemma lower_rows p q r s (H : 'M[F]_(p, q)) B (C : 'M_(r, q)) (D : 'M_(r, s)) :
  (\rank (block_mx H B C D) <= \rank H)%N -> exists X, C = X *m H /\ D = X *m B.
Proof.
move=> small; have := submx_refl (block_mx H B C D).
rewrite {1}/block_mx col_mx_sub => /andP[upper lower].
have : (block_mx H B C D <= row_mx H B)%MS.
  by rewrite -(geq_leqif (mxrank_leqif_sup upper)) (leq_trans small) ?rank_left_block.
by move/(submx_trans lower)/submxP => [X]; rewrite mul_mx_row => /eq_row_mx; exists X.
Qed.

Definition append T p q (u : 'I_p -> T) (v : 'I_q -> T) i :=
  match split i with inl j => u j | inr j => v j end.

Lemma hankel_append m d (f : word -> 'M[F]_(m, d)) p q p' q'
    (u : 'I_p -> _) (v : 'I_q -> _) (u' : 'I_p' -> _) (v' : 'I_q' -> _) :
  hankel f (append u u') (append v v') =
  block_mx (hankel f u v) (hankel f u v') (hankel f u' v) (hankel f u' v').
Proof.
apply/matrixP => i j; rewrite !mxE /append.
by case: (split i) => i'; rewrite mxE; case: (split j) => j'; rewrite mxE.
Qed.

Section Complete.
Variables (m d p q : nat) (f : word -> 'M[F]_(m, d)) (G : 'M[F]_(q, p)).
Variables (u : 'I_p -> word * 'I_m) (v : 'I_q -> word * 'I_d).
Hypothesis is_complete : complete f u v.
Hypothesis G_inverts : hankel f u v *m G *m hankel f u v = hankel f u v.

Lemma skeleton p' q' (u' : 'I_p' -> _) (v' : 'I_q' -> _) :
  hankel f u' v *m G *m hankel f u v' = hankel f u' v'.
Proof.
have := is_complete (append u u') (append v v'); rewrite hankel_append => small.
have [X [-> ->]] := lower_rows small.
move: small; rewrite -mxrank_tr tr_block_mx -[\rank (hankel f u v)]mxrank_tr.
case/lower_rows => Y [/(congr1 trmx)]; rewrite trmx_mul !trmxK => -> _.
by rewrite -[in RHS]G_inverts !mulmxA.
Qed.

Lemma shifted_cat x y p' q' (u' : 'I_p' -> _) (v' : 'I_q' -> _) :
  shifted f x u' v *m G *m shifted f y u v' = shifted f (x ++ y) u' v'.
Proof.
have := skeleton (fun i => ((u' i).1 ++ x, (u' i).2)) (fun j => (y ++ (v' j).1, (v' j).2)).
by congr (_ *m _ *m _ = _); apply/matrixP => i j; rewrite !mxE /= -?catA.
Qed.
End Complete.

Theorem spectral_formula_any_block_holds : spectral_formula_any_block.
Proof.
move=> m d f p q r u v P S P' S' is_complete HPS PP SS A.
have inverts : hankel f u v *m (S' *m P') *m hankel f u v = hankel f u v.
  by rewrite HPS !mulmxA -(mulmxA P S) SS mulmx1 -(mulmxA P P') PP mulmx1.
have cat := shifted_cat is_complete inverts.
have ends w : along A w *m final A = P' *m shifted f w u (@empty_words d).
  elim: w => [|a w IH] /=; first by rewrite mul1mx.
  by rewrite -mulmxA IH -(cat [:: a] w) !mulmxA.
have Af : computes A f.
  move=> w; rewrite /value /features -mulmxA ends /= mulmxA -(mulmxA _ S') cat.
  by apply/matrixP => i j; rewrite mxE /= cats0.
do 2!split=> //; first by exists A.
move=> n B /(block_bound_holds u v); apply: leq_trans.
by rewrite HPS mxrankMfree; [apply: mulmx1_min_rank (_ : P' *m P *m 1%:M = _); rewrite mulmx1
                            | apply/row_freeP; exists S'].
Qed.

Theorem spectral_formula_holds : spectral_formula.
Proof.
move=> m d f p q r u v P S P' S' top first is_complete HPS PP SS u_top v_first.
have -> : rowsub top P = hankel f (@empty_words m) v *m S'.
  rewrite -[LHS]mulmx1 -SS mulmxA mul_rowsub_mx -HPS; congr (_ *m _).
  by apply/matrixP => i j; rewrite !mxE u_top.
have -> : colsub first S = P' *m hankel f u (@empty_words d).
  rewrite -[LHS]mul1mx -PP -mulmxA mulmx_colsub -HPS; congr (_ *m _).
  by apply/matrixP => i j; rewrite !mxE v_first.
exact: spectral_formula_any_block_holds is_complete HPS PP SS.
Qed.

Lemma hankel_rank_is_rank m d (f : word -> 'M_(m, d)) r : has_hankel_rank f r -> has_rank f r.
Proof.
case=> p [q [u [v [is_complete <-]]]]; set H := hankel f u v.
have /row_fullP[P' PP] := col_base_full H; have /row_freeP[S' SS] := row_base_free H.
by have [] := spectral_formula_any_block_holds is_complete (esym (mulmx_base H)) PP SS.
Qed.

Theorem realization_holds : realization.
Proof. by move=> m d f r /hankel_rank_is_rank[]. Qed.

(** ** An automaton has a complete block *)

Lemma reached_append m n d (A : wfa F m n d) p q (u : 'I_p -> _) (v : 'I_q -> _) :
  reached A (append u v) = col_mx (reached A u) (reached A v).
Proof.
apply/matrixP => i k; rewrite [LHS]mxE [RHS]mxE /append.
by case: split => j; rewrite [RHS]mxE.
Qed.

(* Extend the words by a letter until their span stops growing. *)
Lemma spanning_words m n d (A : wfa F m n d) :
  exists p (u : 'I_p -> _), forall q (v : 'I_q -> _), (reached A v <= reached A u)%MS.
Proof.
suff grow k p (u : 'I_p -> _) : (n < k + \rank (reached A u))%N -> (initial A <= reached A u)%MS ->
    exists p (u : 'I_p -> _), forall w, (features A w <= reached A u)%MS.
  have [||p [u spans]] := grow n.+1 _ (@empty_words m); first exact: leq_addr.
    by apply/row_subP => i; rewrite -[initial A]mulmx1 -(row_reached A (@empty_words m)) row_sub.
  exists p, u => q v; apply/row_subP => i.
  by rewrite row_reached (submx_trans (row_sub _ _)).
elim: k p u => [|k IH] p u large start; first by rewrite ltnNge rank_leq_col in large.
have [/forallP closed | /forallPn[a new]] :=
    boolP [forall a, reached A u *m arcs A a <= reached A u]%MS.
  exists p, u; elim/last_ind => [|w a old]; first by rewrite /features mulmx1.
  by rewrite features_rcons (submx_trans _ (closed a)) ?submxMr.
pose ua i := (rcons (u i).1 a, (u i).2).
have E : reached A ua = reached A u *m arcs A a.
  by apply/row_matrixP => i; rewrite row_mul !row_reached features_rcons row_mul.
apply: (IH _ (append u ua)); rewrite reached_append -addsmxE E.
  apply: leq_trans large _; rewrite addSnnS leq_add2l (ltn_leqif (mxrank_leqif_sup (addsmxSl _ _))).
  by rewrite addsmx_sub submx_refl.
exact: submx_trans start (addsmxSl _ _).
Qed.

Lemma hankel_rank_exists m n d (A : wfa F m n d) f : computes A f -> exists r, has_hankel_rank f r.
Proof.
move=> Af; have [p [u rows]] := spanning_words A.
have [q [v columns]] := spanning_words (transposed A).
exists (\rank (hankel f u (mirrored v))), p, q, u, (mirrored v); split=> // p' q' u' v'.
rewrite !(hankel_factors _ _ Af) mirrored_twice.
have /submxP[X ->] := rows _ u'; have /submxP[Y ->] := columns _ (mirrored v').
by rewrite trmx_mul mulmxA (leq_trans (mxrankM_maxl _ _)) // -mulmxA mxrankM_maxr.
Qed.

Theorem fliess_holds : fliess.
Proof.
move=> m d f r; split; last exact: hankel_rank_is_rank.
case=> [[A Af] least]; have [s Hs] := hankel_rank_exists Af.
have [[B Bf] least'] := hankel_rank_is_rank Hs.
by have /eqP-> : r == s by rewrite eqn_leq (least _ _ Bf) (least' _ _ Af).
Qed.

(** ** Minimality *)

Lemma full_rank_reachable m n d (A : wfa F m n d) p (u : 'I_p -> _) :
  (n <= \rank (reached A u))%N -> reachable A.
Proof.
rewrite col_leq_rank => full; exists (u \o fullrankfun full).
have := fullrowsub_free full; congr (row_free _).
by apply/matrixP => i k; rewrite [LHS]mxE [LHS]mxE [RHS]mxE.
Qed.

Theorem minimality_holds : minimality.
Proof.
move=> m n d A; have Af : computes A (value A) by [].
split=> [/fliess_holds[p [q [u [v [_]]]]] | [[u free_u] [v free_v]]].
  rewrite (hankel_factors _ _ Af) => rank_n; split.
    by apply: (@full_rank_reachable _ _ _ _ _ u); rewrite -{1}rank_n mxrankM_maxl.
  apply: (@full_rank_reachable _ _ _ _ _ (mirrored v)).
  by rewrite -mxrank_tr -{1}rank_n mxrankM_maxr.
split=> [|k B /(block_bound_holds u (mirrored v))]; first by exists A.
rewrite (hankel_factors _ _ Af) mirrored_twice mxrankMfree ?(eqP free_u) //.
by rewrite /row_free mxrank_tr.
Qed.

(** ** The joint rank *)

Theorem joint_features_holds : joint_features.
Proof.
move=> m n k d e A B.
have E w : features (direct_sum A B) w = row_mx (features A w) (features B w).
  elim/last_ind: w => [|w a IH]; first by rewrite /features !mulmx1.
  by rewrite !features_rcons IH mul_row_block !mulmx0 addr0 add0r.
by split=> // w; rewrite /value E mul_row_block !mulmx0 addr0 add0r.
Qed.

Lemma computes_times m n d e (A : wfa F m n d) f g (M : 'M_(d, e)) :
  computes A f -> (forall w, f w *m M = g w) ->
  computes (WFA (initial A) (arcs A) (final A *m M)) g.
Proof.
move=> Af fg w; rewrite -fg -Af /value /features /= !mulmxA; congr (_ *m _ *m _ *m _).
all: by elim: w => //= a w ->.
Qed.

Theorem joint_rank_holds : joint_rank.
Proof.
move=> m d e f g r s [[A Af] least_f] [[B Bg] least_g].
have sum : computes (direct_sum A B) (joint f g).
  by move=> w; rewrite (joint_features_holds A B).2 /joint Af Bg.
have [t /hankel_rank_is_rank rank_t] := hankel_rank_exists sum.
exists t => //; case: rank_t => [[C Cfg] /(_ _ _ sum)->]; rewrite andbT geq_max.
apply/andP; split.
  apply: least_f (computes_times (M := col_mx 1%:M 0) Cfg _) => w.
  by rewrite mul_row_col mulmx1 mulmx0 addr0.
apply: least_g (computes_times (M := col_mx 0 1%:M) Cfg _) => w.
by rewrite mul_row_col mulmx1 mulmx0 add0r.
Qed.

(** ** The verifier *)

Section Verifier.
Variable K : comUnitRingType.

Lemma forward_same m n k d (A : wfa K m n d) (B : wfa K m k d) M :
  forward_step A B M -> computes B (value A).
Proof.
case=> start arc stop w; rewrite /value -stop mulmxA; congr (_ *m _).
elim/last_ind: w => [|w a IH]; first by rewrite /features !mulmx1.
by rewrite !features_rcons -IH -!(mulmxA (features B w)) arc.
Qed.

Lemma steps_same m n k d (A : wfa K m n d) (B : wfa K m k d) : steps A B -> computes B (value A).
Proof.
elim=> [// | i j C D M _ IH /forward_same step w | i j C D M _ IH /forward_same step w].
  by rewrite step.
by rewrite -IH; apply: trmx_inj; rewrite -!value_transposed.
Qed.

Lemma independent_invertible m n d (A : wfa K m n d) :
  independent A -> exists u : 'I_n -> _, reached A u \in unitmx.
Proof.
case=> [u | R S embed reduce B u is_field one_to_one start arc]; first by exists u.
rewrite reached_mapped det_map_mx => nonzero; exists u.
have same w : features A w = features (mapped B embed) w.
  by rewrite /features start; congr (_ *m _); elim: w => //= a w ->; rewrite arc.
have -> : reached A u = reached (mapped B embed) u.
  by apply/row_matrixP => i; rewrite !row_reached same.
rewrite unitmxE reached_mapped det_map_mx; apply: is_field.
by apply: contra nonzero; rewrite raddf_eq0 // => /eqP->; rewrite rmorph0.
Qed.
End Verifier.

(* The words give an invertible Hankel minor of size r, which factors through the k states of C. *)
Theorem verifier_sound_holds : verifier_sound.
Proof.
move=> K m n r d A B /steps_same same /independent_invertible[u rows].
case/independent_invertible => v columns; split=> // k C CA.
have : hankel (value A) u (mirrored v) \in unitmx.
  by rewrite (hankel_factors _ _ same) mirrored_twice unitmx_mul unitmx_tr rows.
by rewrite (hankel_factors _ _ CA) => /mulmxV; rewrite -mulmxA => /mulmx1_min.
Qed.

End Automata.
