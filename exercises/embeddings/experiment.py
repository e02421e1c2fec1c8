import matplotlib.pyplot as plt
import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import cosine_similarity


def embeddings_experiment() -> None:
    """Learn vectors from synthetic sentences such as "her queen rules palace"."""
    rng = np.random.default_rng(0)
    topics = {
        ("king", "queen"): "rules commands palace crown",
        ("prince", "princess"): "plays learns palace crown",
        ("boy", "girl"): "plays learns school home",
        ("father", "mother"): "cooks works home garden",
        ("actor", "actress"): "sings works theatre stage",
        ("wizard", "witch"): "enchants commands forest potion",
    }
    markers = (["he", "his", "mr"], ["she", "her", "ms"])
    people = [word for couple in topics for word in couple]
    words = people + sorted({*" ".join(topics.values()).split(), *markers[0], *markers[1]})
    pairs = []
    for couple, topic in topics.items():
        for side in [0, 1] * 100:
            text = [rng.choice(markers[side]), couple[side], *rng.choice(topic.split(), 2, False)]
            pairs.extend(skipgram_pairs(np.array([words.index(word) for word in text]), 2))
    pairs = np.array(pairs)

    v_in, v_out = rng.normal(0, 0.1, (2, len(words), 10))
    losses = []
    for rate in np.linspace(3, 0, 600):
        batch = *rng.choice(pairs, 64).T, rng.integers(len(words), size=(64, 3))
        losses.append(np.asarray(negative_sampling_loss(v_in, v_out, *batch)).item())
        d_in, d_out = negative_sampling_gradients(v_in, v_out, *batch)
        v_in, v_out = v_in - rate * np.asarray(d_in), v_out - rate * np.asarray(d_out)

    figure, panels = plt.subplots(2, 2, figsize=(11, 9), layout="constrained")
    (before, after), (plane, answers) = panels
    one_hot, vectors = (np.asarray(rows, float) for rows in one_hot_lookup(np.arange(12), v_in))
    for axes, rows, title in ((before, one_hot, "One-hot"), (after, vectors, "Learnt")):
        image = axes.imshow(cosine_similarity(rows), cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(range(12), people, rotation=90)
        axes.set(yticks=range(12), yticklabels=people, title=f"{title} vectors")
    figure.colorbar(image, ax=after, label="cosine similarity")

    points = PCA(3).fit_transform(vectors)
    # Of the three main directions, show the one that best separates each couple, and another.
    upward = np.argmax(abs((points[1::2] - points[::2]).mean(axis=0)))
    points = points[:, [int(upward == 0), upward]]
    plane.scatter(*points.T, s=12)
    for start, end in zip(points[::2], points[1::2], strict=True):
        plane.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": "grey"})
    for word, point in zip(people, points, strict=True):
        plane.annotate(word, point, xytext=(3, 3), textcoords="offset points", rotation=30)
    plane.set(title="The learnt vectors along two principal directions", xticks=[], yticks=[])
    plane.margins(0.2)

    lines = [f"Loss: {losses[0]:.2f} at first, {np.mean(losses[-50:]):.2f} at the end", ""]
    arrows = cosine_similarity(vectors[1::2] - vectors[::2])[np.triu_indices(6, 1)]
    lines += [f"Mean cosine between arrows, in all 10 dimensions: {arrows.mean():.2f}", ""]
    for word in (0, 5, 10):
        found = np.ravel(nearest_words(v_in, v_in[word], 3, [word]))
        lines.append(f"Near {words[word]}: {', '.join(words[other] for other in found)}")
    lines.append("")
    for word in (0, 2, 6, 8, 10):
        answer = np.asarray(solve_analogy(v_in, 4, 5, word)).item()
        lines.append(f"boy is to girl as {words[word]} is to {words[answer]}")
    answers.text(0.05, 0.5, "\n".join(lines), va="center", fontsize=11, linespacing=1.7)
    answers.axis("off")
    plt.show()


embeddings_experiment()
