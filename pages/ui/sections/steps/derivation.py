"""From likelihood to gradient."""

import streamlit as st

_SIGMOID = r"""
**Likelihood.** The model gives a row's label the probability $p^{y} (1 - p)^{1 - y}$, where $p = \sigma(z)$. Rows are
taken as independent, so the whole table has the probability $L = \prod_i p_i^{y_i} (1 - p_i)^{1 - y_i}$.

**Log-loss.** A logarithm turns the product into a sum and keeps the maximum where it is. So maximising $L$ is
minimising $J = -\frac{1}{n} \ln L = \frac{1}{n} \sum_i \ell_i$, with $\ell = -y \ln p - (1 - y) \ln(1 - p)$.

**Gradient.** The chain rule has three links: $\dfrac{\partial \ell}{\partial p} = \dfrac{p - y}{p (1 - p)}$, then
$\dfrac{\partial p}{\partial z} = p (1 - p)$, then $\dfrac{\partial z}{\partial w} = x$. The first two cancel, which
leaves $\dfrac{\partial \ell}{\partial w} = (p - y) \, x$.
"""

_SOFTMAX = r"""
**Likelihood.** With a one-hot label $y$, the model gives it the probability $\prod_j p_j^{y_j}$, where
$p_j = e^{z_j} / \sum_m e^{z_m}$.

**Log-loss.** Its negative logarithm is $\ell = -\sum_j y_j \ln p_j$, and $J$ is the mean of $\ell$ over the rows.

**The Jacobian.** Each score moves every probability, since all share one denominator.

- If $j = k$, the numerator grows too: $\dfrac{\partial p_k}{\partial z_k} = p_k (1 - p_k)$.
- If $j \ne k$, only the denominator does: $\dfrac{\partial p_j}{\partial z_k} = -p_j \, p_k$.

**Gradient.** Adding both cases,
$\dfrac{\partial \ell}{\partial z_k} = -y_k (1 - p_k) + \sum_{j \ne k} y_j \, p_k = p_k - y_k$, because the $y_j$ sum
to 1. So $\dfrac{\partial \ell}{\partial w_k} = (p_k - y_k) \, x$, for the wrong classes as much as for the true one.
"""


def show() -> None:
    for name, words in ("the sigmoid", _SIGMOID), ("softmax", _SOFTMAX):
        fold = st.expander(f"Where {name}'s gradient comes from", key=name, on_change="rerun")
        if fold.open:
            fold.markdown(words)
