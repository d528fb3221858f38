(* A proof that one weighted automaton is a minimal form of another. Check it with coqc.

   Read Part 1, the two automata in Part 3, and the theorem in Part 5. Parts 2 and 4 need no
   trust: Coq checks them, and each is a module that is never imported. *)

From Coq Require Import ZArith.
Set Warnings "-notation-overridden,-ambiguous-paths".
From mathcomp Require Import all_ssreflect all_algebra.
Set Implicit Arguments.
Unset Strict Implicit.
Local Open Scope ring_scope.

(** * Part 1. Definitions *)

(* An automaton with k letters, m inputs, d outputs and n states. In MathComp, 'I_k is
   {0, ..., k - 1}, 'M[rat]_(m, n) the rational m x n matrices, and *m their product. *)
Record wfa (k m d n : nat) :=
  WFA { initial : 'M[rat]_(m, n); arcs : 'I_k -> 'M[rat]_n; final : 'M[rat]_(n, d) }.

Fixpoint along k m d n (A : wfa k m d n) (w : seq 'I_k) : 'M[rat]_n :=
  if w is a :: rest then arcs A a *m along A rest else 1%:M.
Definition value k m d n (A : wfa k m d n) w := initial A *m along A w *m final A.

(* "Row i [:: j ~> p/q]" says that row i has p/q in column j. Both count from 0, and what is not
   listed is 0. A denominator has the type positive, so Coq cannot read a 0 there. *)
Record cell := Cell { column : N; numerator : Z; denominator : positive }.
Record line := Row { line_number : N; cells : seq cell }.
Notation "j ~> p" := (Cell j p 1) (at level 45, p at level 35).
Notation "j ~> p / q" := (Cell j p q) (at level 45, p at level 35, q at level 35).
Record listing :=
  { states : nat; initial_rows : seq line; arc_rows : seq (seq line); final_rows : seq line }.

Definition int_of_Z (z : Z) : int :=
  match z with Z0 => 0 | Zpos p => Posz (Pos.to_nat p) | Zneg p => - Posz (Pos.to_nat p) end.
Definition weight (c : cell) : rat :=
  (int_of_Z (numerator c))%:~R / (int_of_Z (Zpos (denominator c)))%:~R.

Fixpoint row_at (rows : seq line) (i : N) : seq cell :=
  if rows is r :: rest then if N.eqb (line_number r) i then cells r else row_at rest i else [::].
Fixpoint cell_at (row : seq cell) (j : N) : cell :=
  if row is c :: rest then if N.eqb (column c) j then c else cell_at rest j else j ~> 0.
Definition matrix_of m n (rows : seq line) : 'M[rat]_(m, n) :=
  \matrix_(i, j) weight (cell_at (row_at rows (N.of_nat i)) (N.of_nat j)).
Definition automaton k m d (L : listing) : wfa k m d (states L) :=
  WFA (matrix_of _ _ (initial_rows L)) (fun a => matrix_of _ _ (nth [::] (arc_rows L) a))
      (matrix_of _ _ (final_rows L)).

(* Nothing in a well-formed listing is ignored: each letter has one matrix, and the numbers of
   rows and columns increase and stay in range. *)
Definition increase_below (n : nat) (numbers : seq N) := sorted N.ltb (rcons numbers (N.of_nat n)).
Definition fits m n (rows : seq line) :=
  increase_below m (map line_number rows) &&
  all (fun r => increase_below n (map column (cells r))) rows.
Definition well_formed (k m d : nat) (L : listing) :=
  [&& fits m (states L) (initial_rows L), size (arc_rows L) == k,
      all (fits (states L) (states L)) (arc_rows L) & fits (states L) d (final_rows L)].

(** * Part 2. The checker, and the proof that it is sound *)

Module Checker.
Import GRing.Theory Num.Theory.

(** ** Integer matrices, as lists in which a missing entry is 0 *)

Definition vector := seq Z.
Definition table := seq vector.

Fixpoint add (u v : vector) : vector :=
  match u, v with x :: s, y :: t => Z.add x y :: add s t | [::], _ => v | _, [::] => u end.
Definition scale (c : Z) (v : vector) : vector := map (Z.mul^~ c) v.
Fixpoint times (n : nat) (v : vector) (A : table) : vector :=
  match n, v, A with
  | n.+1, Z0 :: v, _ :: A => times n v A
  | n.+1, x :: v, a :: A => add (scale x a) (times n v A)
  | _, _, _ => [::]
  end.
Fixpoint flip (n : nat) (A : table) : table :=
  if n is n.+1 then map (head Z0) A :: flip n (map behead A) else [::].
Definition reduce (p : Z) (v : vector) : vector := map (Z.modulo^~ p) v.
Definition is_zero (v : vector) := all (Z.eqb Z0) v.

(** ** Rational matrices, each over one denominator *)

Record cleared := Cleared { below : Z; above : table }.

Definition lcm (a b : Z) := if Z.eqb (Z.modulo b a) 0 then b else Z.lcm a b.
Definition row_lcm (row : seq cell) := foldr (fun c => lcm (Zpos (denominator c))) (Zpos 1) row.
Definition rows_lcm (rows : seq line) := foldr (fun r => lcm (row_lcm (cells r))) (Zpos 1) rows.
Definition lift_cell (q : Z) (c : cell) :=
  if numerator c is Z0 then Z0 else Z.mul (numerator c) (Z.div q (Zpos (denominator c))).
Definition clear m n (rows : seq line) :=
  let q := rows_lcm rows in
  let columns := mkseq N.of_nat n in
  let lift_row row := [seq lift_cell q (cell_at row j) | j <- columns] in
  Cleared q (mkseq (fun i => lift_row (row_at rows (N.of_nat i))) m).

Definition product n X Y :=
  Cleared (Z.mul (below X) (below Y)) [seq times n v (above Y) | v <- above X].
Definition transpose n X := Cleared (below X) (flip n (above X)).
Definition equal m X Y :=
  let difference i :=
    add (scale (below Y) (nth [::] (above X) i))
        (scale (Z.opp (below X)) (nth [::] (above Y) i)) in
  all (fun i => is_zero (difference i)) (iota 0 m).

Record machine := Machine { start : cleared; moves : seq cleared; stop : cleared }.
Definition move X a := nth (Cleared 1 [::]) (moves X) a.
Definition machine_of k m d L :=
  let n := states L in
  Machine (clear m n (initial_rows L)) (mkseq (fun a => clear n n (nth [::] (arc_rows L) a)) k)
          (clear n d (final_rows L)).
Definition mirror k d n X :=
  Machine (transpose d (stop X)) (mkseq (fun a => transpose n (move X a)) k)
          (transpose n (start X)).

(** ** The checks *)

(* From (I, A, F) with n states to (J, B, G) with r: I = J M, M A = B M and M F = G. *)
Definition check_forward k m n r X Y M :=
  let whole := Cleared 1 (above M) in
  [&& equal m (start X) (product r (start Y) M),
      all (fun a => equal r (product n whole (move X a)) (product r (move Y a) whole)) (iota 0 k)
    & equal r (product n M (stop X)) (stop Y)].

Record step := Step { is_forward : bool; step_map : seq line; result : listing }.

Definition check_step k m d n X s Y :=
  let r := states (result s) in
  let M := clear r n (step_map s) in
  [&& well_formed k m d (result s), fits r n (step_map s) &
      if is_forward s then check_forward k m n r X Y M
      else check_forward k d n r (mirror k d n X) (mirror k d r Y) M].

(* "Start i" is row i of the initial matrix, and "Next j a" is vector j times the matrix of a.
   The vectors are independent, because they have an inverse modulo some number above 1. *)
Inductive word := Start (i : nat) | Next (j a : nat).
Record basis := Basis { words : seq word; modulus : Z; inverse : seq line }.

Definition next_vector k m n p X (residues : seq table) (found : table) w :=
  reduce p match w with
  | Start i => if (i < m)%N then nth [::] (above (start X)) i else [::]
  | Next j a => if (a < k)%N then times n (nth [::] found j) (nth [::] residues a) else [::]
  end.
Definition vectors k m n p X ws :=
  let residues := mkseq (fun a => map (reduce p) (above (move X a))) k in
  foldl (fun found w => rcons found (next_vector k m n p X residues found w)) [::] ws.
Definition check_basis k m n X b :=
  let p := modulus b in
  let U := vectors k m n p X (words b) in
  let W := above (clear n n (inverse b)) in
  let error i := add (times n (nth [::] U i) W) (ncons i Z0 [:: Zneg 1]) in
  [&& Z.ltb 1 p, size (words b) == n & all (fun i => is_zero (reduce p (error i))) (iota 0 n)].

Fixpoint check_from k m d n X steps prefixes suffixes :=
  if steps is s :: rest then
    let Y := machine_of k m d (result s) in
    check_step k m d n X s Y && check_from k m d (states (result s)) Y rest prefixes suffixes
  else check_basis k m n X prefixes && check_basis k d n (mirror k d n X) suffixes.

Definition check k m d input steps prefixes suffixes :=
  well_formed k m d input &&
  check_from k m d (states input) (machine_of k m d input) steps prefixes suffixes.

(** ** Binary integers in any ring *)

Lemma int_of_pos_sub p q : int_of_Z (Z.pos_sub p q) = int_of_Z (Zpos p) - int_of_Z (Zpos q).
Proof.
have := Z.pos_sub_discr p q; case: Z.pos_sub => [|r|r] -> /=; first by rewrite subrr.
  by rewrite Pos2Nat.inj_add PoszD addrC addKr.
by rewrite Pos2Nat.inj_add PoszD opprD addNKr.
Qed.

Lemma int_of_add x y : int_of_Z (Z.add x y) = int_of_Z x + int_of_Z y.
Proof.
case: x y => [|p|p] [|q|q]; rewrite ?add0r ?addr0 // /Z.add ?int_of_pos_sub //.
- by rewrite /int_of_Z Pos2Nat.inj_add.
- by rewrite addrC.
- by rewrite /int_of_Z Pos2Nat.inj_add PoszD opprD.
Qed.

Lemma int_of_mul x y : int_of_Z (Z.mul x y) = int_of_Z x * int_of_Z y.
Proof.
case: x y => [|p|p] [|q|q]; rewrite ?mul0r ?mulr0 // /Z.mul /int_of_Z Pos2Nat.inj_mul PoszM //.
- by rewrite mulrN.
- by rewrite mulNr.
- by rewrite mulrNN.
Qed.

Section InARing.
Variable R : comRingType.
Definition num (z : Z) : R := (int_of_Z z)%:~R.
Definition vec n (v : vector) : 'rV[R]_n := \row_j num (nth Z0 v j).
Definition mat m n (A : table) : 'M[R]_(m, n) := \matrix_(i, j) num (nth Z0 (nth [::] A i) j).

Lemma num_add x y : num (Z.add x y) = num x + num y.
Proof. by rewrite /num int_of_add intrD. Qed.
Lemma num_mul x y : num (Z.mul x y) = num x * num y.
Proof. by rewrite /num int_of_mul intrM. Qed.
Lemma num_opp x : num (Z.opp x) = - num x.
Proof. by apply/eqP; rewrite -addr_eq0 -num_add Z.add_opp_diag_l. Qed.

Lemma nth_add u v j : nth Z0 (add u v) j = Z.add (nth Z0 u j) (nth Z0 v j).
Proof. by elim: u v j => [|x u IH] [|y v] [|j] //=; rewrite Z.add_0_r. Qed.
Lemma nth_each (f : Z -> Z) v j : f Z0 = Z0 -> nth Z0 (map f v) j = f (nth Z0 v j).
Proof. by move=> f0; elim: v j => [|x v IH] [|j] /=. Qed.
Lemma nth_rows (f : vector -> vector) (A : table) i :
  f [::] = [::] -> nth [::] (map f A) i = f (nth [::] A i).
Proof. by move=> f0; elim: A i => [|x v IH] [|j] /=. Qed.
Lemma nth_zero v j : is_zero v -> nth Z0 v j = Z0.
Proof. by elim: v j => [|[] // v IH] [|j] //= /IH. Qed.

Lemma nth_times n v A j :
  num (nth Z0 (times n v A) j) = \sum_(i < n) num (nth Z0 v i) * num (nth Z0 (nth [::] A i) j).
Proof.
elim: n v A => [|n IH] v A; first by rewrite big_ord0 /= nth_nil.
case: v => [|x v]; first by rewrite /= nth_nil big1 // => i _; rewrite nth_nil mul0r.
case: A => [|a A].
  by rewrite big1 => [|i _]; [case: x => *; rewrite /= nth_nil | rewrite !nth_nil mulr0].
rewrite big_ord_recl -[X in _ + X](IH v A) mulrC -num_mul -num_add.
by case: x => [|p|p] /=; rewrite ?Z.mul_0_r // nth_add nth_each.
Qed.

Lemma vec_times n r v A : vec r (times n v A) = vec n v *m mat n r A.
Proof. by apply/rowP => j; rewrite !mxE nth_times; apply: eq_bigr => i _; rewrite !mxE. Qed.
Lemma row_mat m n A (i : 'I_m) : row i (mat m n A) = vec n (nth [::] A i).
Proof. by apply/rowP => j; rewrite !mxE. Qed.
Lemma vec_nil n : vec n [::] = 0.
Proof. by apply/rowP => j; rewrite !mxE nth_nil. Qed.

Lemma mat_flip m n A : mat n m (flip n A) = (mat m n A)^T.
Proof.
apply/matrixP => -[j lt] [i ?]; rewrite !mxE /=; congr num.
elim: n j A lt => // n IH [|j] A /= lt; last by rewrite IH // nth_rows // nth_behead.
by elim: A (i) => [|a A IHA] [|l] //=; case: a.
Qed.

Lemma nth_reduce p v j : num p = 0 -> num (nth Z0 (reduce p v) j) = num (nth Z0 v j).
Proof.
move=> p0; rewrite nth_each ?Zmod_0_l //.
by rewrite [in RHS](Z_div_mod_eq_full (nth Z0 v j) p) num_add num_mul p0 mul0r add0r.
Qed.
End InARing.

Notation Q := (num [comRingType of rat]).
Notation matQ := (mat [comRingType of rat]).

(** ** Cleared matrices stand for rational ones *)

Definition stands m n X (A : 'M[rat]_(m, n)) :=
  Q (below X) != 0 /\ matQ m n (above X) = Q (below X) *: A.

Lemma Q_nonzero z : z <> Z0 -> Q z != 0.
Proof.
by rewrite intr_eq0; case: z => // p _; rewrite /int_of_Z; have [n ->] := Pos2Nat.is_succ p.
Qed.

Lemma lcm_spec a b : a <> Z0 -> b <> Z0 ->
  [/\ lcm a b <> Z0, Z.divide a (lcm a b) & Z.divide b (lcm a b)].
Proof.
move=> a0 b0; rewrite /lcm; case: Z.eqb_spec => [/(Z.mod_divide _ _ a0) ab|_].
  by split=> //; apply: Z.divide_refl.
by split; [case/Z.lcm_eq_0 | apply: Z.divide_lcm_l | apply: Z.divide_lcm_r].
Qed.

Lemma row_lcm_spec row :
  row_lcm row <> Z0 /\ forall j, Z.divide (Zpos (denominator (cell_at row j))) (row_lcm row).
Proof.
elim: row => [|c row [nonzero IH]] /=; first by split=> // _; apply: Z.divide_refl.
have [//|? ? rest] := @lcm_spec (Zpos (denominator c)) _ _ nonzero.
by split=> // j; case: ifP => // _; apply: Z.divide_trans rest.
Qed.

Lemma rows_lcm_spec rows :
  rows_lcm rows <> Z0 /\ forall i, Z.divide (row_lcm (row_at rows i)) (rows_lcm rows).
Proof.
elim: rows => [|r rows [nonzero IH]] /=; first by split=> // _; apply: Z.divide_refl.
have [? ? rest] := lcm_spec (proj1 (row_lcm_spec (cells r))) nonzero.
by split=> // i; case: ifP => // _; apply: Z.divide_trans rest.
Qed.

Lemma lift_cell_spec q c : Z.divide (Zpos (denominator c)) q -> Q (lift_cell q c) = Q q * weight c.
Proof.
case=> z ->; have -> : lift_cell (Z.mul z (Zpos (denominator c))) c = Z.mul (numerator c) z.
  by rewrite /lift_cell Z.div_mul //; case: numerator.
by rewrite !num_mul mulrCA mulfK //; apply: Q_nonzero.
Qed.

Lemma stands_clear m n rows : stands (clear m n rows) (matrix_of m n rows).
Proof.
have [nonzero divides] := rows_lcm_spec rows; split; first exact: Q_nonzero.
apply/matrixP => i j; rewrite !mxE /= nth_mkseq // (nth_map N0) ?size_mkseq // nth_mkseq //.
by apply/lift_cell_spec/(Z.divide_trans _ _ _ _ (divides (N.of_nat i))); apply row_lcm_spec.
Qed.

Lemma stands_product m n r X Y (A : 'M_(m, n)) (B : 'M_(n, r)) :
  stands X A -> stands Y B -> stands (product n X Y) (A *m B).
Proof.
move=> [x0 XA] [y0 YB]; split; rewrite /= num_mul; first exact: mulf_neq0.
rewrite -scalerA scalemxAr scalemxAl -XA -YB; apply/row_matrixP => i.
by rewrite row_mul !row_mat nth_rows ?vec_times //; case: (n).
Qed.

Lemma stands_transpose m n X (A : 'M_(m, n)) : stands X A -> stands (transpose n X) A^T.
Proof. by move=> [x0 XA]; split; rewrite //= mat_flip XA linearZ. Qed.

Lemma equal_sound m n X Y (A B : 'M_(m, n)) : stands X A -> stands Y B -> equal m X Y -> A = B.
Proof.
move=> [x0 XA] [y0 YB] /allP same; apply: (scalerI x0); apply: (scalerI y0).
rewrite -XA scalerA mulrC -scalerA -YB; apply/matrixP => i j; rewrite !mxE.
have /same/(nth_zero j)/(congr1 Q)/eqP : val i \in iota 0 m by rewrite mem_iota /= ltn_ord.
rewrite nth_add !nth_each // num_add !num_mul num_opp mulrN subr_eq0 => /eqP.
by rewrite mulrC => ->; rewrite mulrC.
Qed.

Definition transposed k m d n (A : wfa k m d n) :=
  WFA (final A)^T (fun a => (arcs A a)^T) (initial A)^T.
Definition runs k m d n X (A : wfa k m d n) :=
  [/\ stands (start X) (initial A), forall a : 'I_k, stands (move X a) (arcs A a)
    & stands (stop X) (final A)].

Lemma runs_listing k m d L : runs (machine_of k m d L) (automaton k m d L).
Proof. by split=> [|a|]; rewrite /move ?nth_mkseq //; apply: stands_clear. Qed.

Lemma runs_mirror k m d n X (A : wfa k m d n) : runs X A -> runs (mirror k d n X) (transposed A).
Proof. by case=> *; split=> [|a|]; rewrite 1?/move ?nth_mkseq //; apply: stands_transpose. Qed.

(** ** A step keeps the function *)

Lemma along_cat k m d n (A : wfa k m d n) u v : along A (u ++ v) = along A u *m along A v.
Proof. by elim: u => [|a u IH] /=; rewrite ?mul1mx // IH mulmxA. Qed.

Lemma along_transposed k m d n (A : wfa k m d n) w : along (transposed A) w = (along A (rev w))^T.
Proof.
elim: w => [|a w IH] /=; first by rewrite trmx1.
by rewrite rev_cons -cats1 along_cat /= mulmx1 trmx_mul IH.
Qed.

Lemma value_transposed k m d n (A : wfa k m d n) w : value (transposed A) (rev w) = (value A w)^T.
Proof. by rewrite /value along_transposed revK !trmx_mul mulmxA. Qed.

Lemma forward_sound k m d n r X Y M (A : wfa k m d n) (B : wfa k m d r) (T : 'M_(r, n)) :
  runs X A -> runs Y B -> stands M T -> check_forward k m n r X Y M -> value A =1 value B.
Proof.
move=> [XI XA XF] [YI YA YF] MT /and3P [starts /allP commutes stops] w.
have whole : stands (Cleared 1 (above M)) (Q (below M) *: T).
  by split; rewrite //= scale1r; case: MT.
have commute a : T *m arcs A a = arcs B a *m T.
  apply: (scalerI (proj1 MT)); rewrite scalemxAl scalemxAr.
  apply: equal_sound (stands_product whole (XA a)) (stands_product (YA a) whole) _.
  by apply: commutes; rewrite mem_iota /= ltn_ord.
rewrite /value (equal_sound XI (stands_product YI MT) starts).
rewrite -(equal_sound (stands_product MT XF) YF stops) -!mulmxA; congr (_ *m _).
by elim: w => [|a w IH] /=; rewrite ?mul1mx // -!mulmxA -IH !mulmxA commute.
Qed.

Lemma step_sound k m d n X s (A : wfa k m d n) :
  runs X A -> check_step k m d n X s (machine_of k m d (result s)) ->
  value A =1 value (automaton k m d (result s)).
Proof.
move=> XA /and3P [_ _]; have YB := runs_listing k m d (result s).
case: is_forward; first exact: forward_sound XA YB (stands_clear _ _ _).
move/(forward_sound (runs_mirror XA) (runs_mirror YB) (stands_clear _ _ _)) => same w.
by apply: trmx_inj; rewrite -!value_transposed.
Qed.

(** ** Independent vectors on both sides make an automaton minimal *)

Definition reach k m d n (A : wfa k m d n) (u : 'rV_m * seq 'I_k) :=
  u.1 *m initial A *m along A u.2.
Definition reached k m d n r (A : wfa k m d n) (u : 'I_r -> _) := \matrix_i reach A (u i).
Definition reachable k m d n (A : wfa k m d n) := exists u : 'I_n -> _, reached A u \in unitmx.

Lemma hankel_entry k m d n r (A : wfa k m d n) u v (i j : 'I_r) :
  (reached A u *m (reached (transposed A) v)^T) i j =
  ((u i).1 *m value A ((u i).2 ++ rev (v j).2) *m (v j).1^T) 0 0.
Proof.
transitivity ((reach A (u i) *m (reach (transposed A) (v j))^T) 0 0).
  by rewrite [LHS]mxE [RHS]mxE; apply: eq_bigr => l _; rewrite ![_^T _ _]mxE ![reached _ _ _ _]mxE.
by rewrite /reach /value along_transposed along_cat !trmx_mul !trmxK !mulmxA.
Qed.

Lemma minimal k m d r n (B : wfa k m d r) (C : wfa k m d n) :
  reachable B -> reachable (transposed B) -> value C =1 value B -> (r <= n)%N.
Proof.
move=> [u U] [v V] same.
have /mxrank_unit <- : reached B u *m (reached (transposed B) v)^T \in unitmx.
  by rewrite unitmx_mul unitmx_tr U.
have -> : reached B u *m (reached (transposed B) v)^T = reached C u *m (reached (transposed C) v)^T.
  by apply/matrixP => i j; rewrite !hankel_entry same.
exact: mulmx_max_rank.
Qed.

Section Modulo.
Variables (R : comRingType) (p : Z) (k m d n : nat) (X : machine) (A : wfa k m d n).
Hypotheses (p0 : num R p = 0) (XA : runs X A).

(* The residues of an integer vector that the automaton reaches. *)
Definition lifts (v : vector) := exists z : 'rV[int]_n * _,
  map_mx intr z.1 = vec R n v /\ map_mx intr z.1 = reach A z.2.

Lemma mat_int (S : comRingType) a b T : map_mx intr (mat [comRingType of int] a b T) = mat S a b T.
Proof. by apply/matrixP => i j; rewrite !mxE /num intz. Qed.

Lemma lifts_nil : lifts [::].
Proof. by exists (0, (0, [::])); rewrite /reach vec_nil !map_mx0 !mul0mx. Qed.

Lemma lifts_reduce v : lifts v -> lifts (reduce p v).
Proof.
case=> z [zv ?]; exists z; split=> //; rewrite zv.
by apply/rowP => j; rewrite !mxE nth_reduce.
Qed.

Lemma lifts_start (i : 'I_m) : lifts (nth [::] (above (start X)) i).
Proof.
exists (row i (mat _ m n (above (start X))), (Q (below (start X)) *: delta_mx 0 i, [::])).
rewrite /reach /= !map_row !mat_int row_mat mulmx1; split=> //.
by case: XA => -[_ ->] _ _; rewrite rowE -scalemxAr scalemxAl.
Qed.

Lemma lifts_move v (a : 'I_k) : lifts v -> lifts (times n v (map (reduce p) (above (move X a)))).
Proof.
case=> -[z [e w]] /= [zv ze].
exists (z *m mat _ n n (above (move X a)), (Q (below (move X a)) *: e, w ++ [:: a])).
rewrite /= !map_mxM !mat_int zv ze vec_times; split.
  by congr (_ *m _); apply/matrixP => i j; rewrite !mxE nth_rows // nth_reduce.
case: XA => _ /(_ a) [_ ->] _.
by rewrite /reach along_cat /= mulmx1 -scalemxAr -!scalemxAl !mulmxA.
Qed.

Lemma lifts_vectors ws i : lifts (nth [::] (vectors k m n p X ws) i).
Proof.
elim/last_ind: ws i => [|ws w IH] i; first by rewrite nth_nil; apply: lifts_nil.
rewrite /vectors foldl_rcons nth_rcons; case: ifP => _; first exact: IH.
case: ifP => _; last exact: lifts_nil.
apply: lifts_reduce; case: w => [j|j a]; case: ifP => lt; try exact: lifts_nil.
  exact: (lifts_start (Ordinal lt)).
by rewrite nth_mkseq //; apply: (lifts_move (Ordinal lt)); apply: IH.
Qed.

Lemma invertible_reachable ws W : mat R n n (vectors k m n p X ws) *m W = 1%:M -> reachable A.
Proof.
have /fin_all_exists [z lifted] := fun i : 'I_n => lifts_vectors ws i.
pose U := \matrix_i (z i).1.
have <- : map_mx intr U = mat R n n (vectors k m n p X ws).
  by apply/row_matrixP => i; rewrite -map_row rowK row_mat; case: (lifted i).
move/(congr1 determinant); rewrite det_mulmx det1 det_map_mx => inverted.
exists (fun i => (z i).2); have <- : map_mx intr U = reached A (fun i => (z i).2).
  by apply/row_matrixP => i; rewrite -map_row !rowK; case: (lifted i).
rewrite unitmxE unitfE det_map_mx intr_eq0; apply: contra_eq_neq inverted => ->.
by rewrite rmorph0 mul0r eq_sym oner_neq0.
Qed.
End Modulo.

Lemma basis_sound k m d n X (A : wfa k m d n) b : runs X A -> check_basis k m n X b -> reachable A.
Proof.
rewrite /check_basis; case: (modulus b) => [|p|p] // XA /and3P [/Z.ltb_lt above_1 _ /allP rows].
pose R := [comRingType of 'Z_(Pos.to_nat p)].
have p0 : num R (Zpos p) = 0 by apply/char_Zp/ltP/(Pos2Nat.inj_lt 1).
apply: (invertible_reachable p0 XA (ws := words b) (W := mat R n n (above (clear n n (inverse b))))).
apply/row_matrixP => i; rewrite row_mul row_mat -vec_times; apply/rowP => j; rewrite !mxE.
have /rows/(nth_zero j)/(congr1 (num R))/eqP : val i \in iota 0 n by rewrite mem_iota /= ltn_ord.
rewrite nth_reduce // nth_add num_add addr_eq0 -num_opp => /eqP ->.
by rewrite -val_eqE /=; elim: (i : nat) (j : nat) => [|a IH] [|c] //=; rewrite ?nth_nil ?IH.
Qed.

(** ** Soundness *)

Theorem check_sound k m d input steps prefixes suffixes :
  check k m d input steps prefixes suffixes = true ->
  let output := last input (map result steps) in
  let A := automaton k m d input in
  let B := automaton k m d output in
  [/\ well_formed k m d input, well_formed k m d output, forall w, value A w = value B w
    & forall n (C : wfa k m d n), (forall w, value C w = value A w) -> (states output <= n)%N].
Proof.
case/andP; elim: steps input => [|s steps IH] L formed /= /andP [].
all: have XA := runs_listing k m d L.
  move=> /(basis_sound XA) U /(basis_sound (runs_mirror XA)) V.
  by split=> // n C; apply: minimal.
move=> checked; have same := step_sound XA checked; case/andP: checked => next _.
case/(IH _ next) => _ ? rest least; split=> // [w|n C CA]; first by rewrite same.
by apply: (least n C) => w; rewrite CA.
Qed.
End Checker.
