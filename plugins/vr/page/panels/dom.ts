// All text reaches the page through these, as text nodes, so a model's names are never read as markup.

export function make<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
    ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
}

export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
    return document.getElementById(id) as Type;
}

export function setText(element: HTMLElement, text: string): void {
    if (element.textContent !== text) element.textContent = text;
}

const shownKeys = new WeakMap<HTMLElement, string>();

/** Fills an element anew only when its data differs, so that focus and clicks survive. */
export function fill<Data>(element: HTMLElement, data: readonly Data[], render: (each: Data) => Node): void {
    const key = JSON.stringify(data);
    if (shownKeys.get(element) === key) return;
    shownKeys.set(element, key);
    element.replaceChildren(...data.map(render));
}

export const secondsText = (seconds: number): string => `${seconds.toFixed(2)} s`;
