// What a visit does inside a page.
({
  async drawn() {
    for (let i = 0; i < 2; i++) await new Promise(requestAnimationFrame);
  },

  valid(selector) {
    try {
      document.querySelector(selector);
      return true;
    } catch {
      return false;
    }
  },

  async look(selector) {
    await this.drawn();
    return {
      ready: document.readyState !== "loading",
      found: !selector || document.querySelector(selector) !== null,
      size: document.getElementsByTagName("*").length,
    };
  },

  // A screen at a time: what loads more may sit above a tall footer.
  async scroll() {
    const scrolls = (e) => e.clientHeight > 100 && e.scrollHeight > e.clientHeight && /auto|scroll/.test(getComputedStyle(e).overflowY);
    for (const box of [document.scrollingElement, ...[...document.querySelectorAll("body, body *")].filter(scrolls)]) {
      if (!box) continue;
      const screen = Math.max(Math.min(box.clientHeight, innerHeight), 100);
      const end = box.scrollHeight;
      const start = Math.max(0, box.scrollTop - 3 * screen);
      for (let top = start; top < end; top += Math.max(screen, (end - start) / 100)) {
        box.scrollTo({ top, behavior: "instant" });
        await this.drawn();
      }
      box.scrollTo({ top: end, behavior: "instant" });
    }
    dispatchEvent(new Event("scroll")); // for a page that is still too short to scroll
    return true;
  },

  click(selector) {
    const button = [...document.querySelectorAll(selector)].find((e) => !e.disabled && e.checkVisibility({ visibilityProperty: true }));
    button?.click();
    return true;
  },

  // Rules are applied with scripting off, and would see noscript content as well.
  html(limit) {
    document.querySelectorAll("noscript").forEach((e) => e.remove());
    const doctype = document.compatMode === "CSS1Compat" ? "<!DOCTYPE html>" : "";
    return (doctype + document.documentElement.outerHTML).slice(0, limit + 1).toWellFormed();
  },
})
