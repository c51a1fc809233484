// Brings a passage's other half level with it. Without this, its link only jumps there.

for (const link of document.querySelectorAll(".listing a")) {
  link.addEventListener("click", (event) => {
    const other = document.querySelector(link.hash);
    if (!other) return;
    event.preventDefault();
    const depth = (it) => it.getBoundingClientRect().top - it.closest(".listing").getBoundingClientRect().top;
    other.closest(".listing").scrollBy(0, depth(other) - depth(link));
    for (const it of document.querySelectorAll(".listing .chosen")) it.classList.remove("chosen");
    for (const it of [link, other]) it.classList.add("chosen");
  });
}

// A long template may come before the code that matters.
for (const id of ["a1", "b1"]) {
  const link = document.getElementById(id);
  const listing = link?.closest(".listing");
  listing?.scrollTo(0, link.getBoundingClientRect().top - listing.getBoundingClientRect().top - 80);
}
